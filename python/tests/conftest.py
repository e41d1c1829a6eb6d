import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from browser import browser, chromium  # noqa: F401
from mock_provider import Provider
from shell import Shell
from tidegate.testing import tidegate_database, tidegate_kit  # noqa: F401

ROOT = Path(__file__).parents[2]

os.environ.setdefault("TIDEGATE_BINARY", str(ROOT / "target/debug/tidegate"))
os.environ["TIDEGATE_PYTHON"] = sys.executable
os.environ["PYTHONPATH"] = str(ROOT / "python")
# No test may reach a provider or a database that the environment names.
for name in list(os.environ):
    if name.endswith(("_API_KEY", "_BASE_URL")) or name in ("DATABASE_URL", "TIDEGATE_MODEL"):
        del os.environ[name]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIDEGATE_HOME", str(tmp_path / "home"))


@pytest.fixture
def provider(monkeypatch):
    """The model of `ctx.chat`, and of both providers' own clients."""
    with Provider() as provider:
        settings = {
            "OPENAI_BASE_URL": f"{provider.url}/v1",
            "OPENAI_API_KEY": "sk-test-0123456789",
            "ANTHROPIC_BASE_URL": provider.url,
            "ANTHROPIC_API_KEY": "sk-ant-test-0123456789",
            "TIDEGATE__MODELS__PROVIDERS__ANTHROPIC__BASE_URL": f"{provider.url}/v1",
            "TIDEGATE_MODEL": "openai/gpt-6.1-terra",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        yield provider


@pytest.fixture
def shell(tidegate_database, monkeypatch):  # noqa: F811
    """The real command, on a database of the test's own."""
    monkeypatch.setenv("DATABASE_URL", tidegate_database())
    with ExitStack() as cleanup:
        yield Shell(cleanup)
