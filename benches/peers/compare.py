"""Runs Tidegate and its peers in turns on one Postgres, and prints medians, ranges and ratios."""

import argparse
import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import psycopg
from psycopg import sql

HERE = Path(__file__).resolve().parent
PYTHON = "Tidegate in Python"
TARGET = HERE.parent.parent / "target"
#: Each workload's main figure. Only for `chain` is more better.
FIGURES = {
    "chain": "steps_per_s",
    "latency": "step_p50_ms",
    "fanout": "wall_s",
    "resume": "resume_p50_ms",
    "payload": "bytes_per_run",
}


@dataclass(frozen=True)
class Peer:
    name: str
    command: tuple[str, ...]
    #: Runs at a time. Each is tried for `chain`, and the first for the rest.
    concurrencies: tuple[int, ...]
    workloads: tuple[str, ...] = tuple(FIGURES)


PEERS = (
    Peer("LangGraph", (sys.executable, "-B", str(HERE / "on_langgraph.py")), (8, 16)),
    Peer("DBOS for Python", (sys.executable, "-B", str(HERE / "on_dbos.py")), (4, 16)),
    Peer("dbos crate", (str(TARGET / "peers/release/dbos-peer"),), (20, 64), ("chain", "latency", "fanout")),
)


def url_of(server: str, database: str) -> str:
    """The address of another database on `server`, in a form that every peer's driver reads."""
    parts = urlsplit(server)
    query, place = dict(parse_qsl(parts.query)), parts.netloc
    login, _, host = place.rpartition("@")
    if unquote(host).startswith("/"):
        query["host"], place = unquote(host), f"{login}@localhost"
    return f"postgresql://{place}/{database}?{urlencode(query)}"


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    name = f"tidegate_bench_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        try:
            yield url_of(server, name)
        finally:
            admin.execute(sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))


def figure_from(command: list[str], url: str, workload: str, **variables: str) -> float:
    printed = subprocess.check_output(command, env=os.environ | {"DATABASE_URL": url, **variables})
    return float(json.loads(printed)[FIGURES[workload]])


def one_round(tidegate: str, server: str, workload: str, only: list[str]) -> Iterator[tuple[tuple[str, str], float]]:
    """One measurement of each contender, by its name and its setting."""
    is_chain = workload == "chain"
    yield ("Tidegate", ""), figure_from([tidegate, "bench", workload, "--json"], server, workload)
    app = {"TIDEGATE_BINARY": tidegate, "TIDEGATE_PYTHON": sys.executable, "PYTHONPATH": str(TARGET.parent / "python")}
    if workload in ("chain", "latency"):
        with scratch_database(server) as url:
            command = [sys.executable, "-B", str(HERE / "on_tidegate.py"), workload]
            figure = figure_from(command, url, workload, **app)
        yield (PYTHON, ""), figure
    for peer in (peer for peer in PEERS if workload in peer.workloads and peer.name in only):
        for concurrency in peer.concurrencies[: None if is_chain else 1]:
            with scratch_database(server) as url:
                figure = figure_from([*peer.command, workload, str(concurrency)], url, workload)
            yield (peer.name, f"{concurrency} at a time" if is_chain else ""), figure


def print_table(workload: str, figures: dict[tuple[str, str], list[float]]) -> None:
    ours = [median(figures[name, ""]) for name in ("Tidegate", PYTHON) if (name, "") in figures]
    print(f"\n{workload}: {FIGURES[workload]}")
    print(f"  {'':36}{'median':>12}{'range':>24}   Tidegate, as it comes, is")
    for (name, setting), values in figures.items():
        middle, digits = median(values), 0 if ours[0] > 100 else 3
        ratios = [f"{own / middle if workload == 'chain' else middle / own:.2f} times as good" for own in ours]
        spread = f"{min(values):,.{digits}f} to {max(values):,.{digits}f}"
        verdict = "" if name.startswith("Tidegate") else ", and in Python ".join(ratios)
        print(f"  {name + ' ' + setting:36}{middle:>12,.{digits}f}{spread:>24}   {verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"some of {', '.join(FIGURES)}; all by default")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tidegate", default=str(TARGET / "release/tidegate"), help="the program to measure")
    names = [peer.name for peer in PEERS]
    parser.add_argument("--peer", action="append", choices=names, help="only this one; may be repeated")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not set(arguments.workloads) <= set(FIGURES):
        parser.error(f"give at least one round, and workloads from: {', '.join(FIGURES)}")
    server = os.environ.get("DATABASE_URL") or subprocess.check_output([arguments.tidegate, "db", "url"], text=True)
    for workload in arguments.workloads or FIGURES:
        figures: dict[tuple[str, str], list[float]] = {}
        for _ in range(arguments.rounds):
            for contender, figure in one_round(arguments.tidegate, server.strip(), workload, arguments.peer or names):
                figures.setdefault(contender, []).append(figure)
        print_table(workload, figures)


if __name__ == "__main__":
    main()
