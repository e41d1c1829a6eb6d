"""`python -m tidegate` looks in the working folder first, where a user's `random.py` would stand in for Python's."""

import os
import sys

_is_hosting = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].partition(".")[0] == "tidegate"
_put_aside = [sys.path.pop(0)] if _is_hosting and sys.path[0] == os.getcwd() else []


def put_back() -> None:
    """Called once the host has its own modules, and before it imports an app."""
    sys.path[:0] = _put_aside
