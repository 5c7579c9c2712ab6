from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from mattock.cli.common import Json, print_json
from mattock.errors import InputError

if TYPE_CHECKING:
    from mattock.simulator.checker import FileReport

Files = Annotated[list[Path], tyro.conf.arg(help="MineStudio's task files, in YAML.")]


def run(files: Files, /, *, json: Json = False) -> int:
    """Say whether each command of task files works, uses something inert, or is invalid.

    The exit status is 1 if a command is invalid or a file cannot be read.
    """
    if not files:
        raise InputError("name at least one task file, as in: mattock check task.yaml")
    from mattock.simulator.checker import check_task_files

    reports = list(check_task_files(files))
    statuses = Counter(verdict.status for report in reports for verdict in report.commands)
    totals = {status: statuses[status] for status in ("works", "inert", "invalid")}
    unreadable = sum(report.error is not None for report in reports)
    if json:
        print_json({"files": reports, "totals": {**totals, "unreadable": unreadable}})
    else:
        for report in reports:
            _print_report(report)
        summary = ", ".join(f"{status} {count:,}" for status, count in totals.items())
        print(f"Commands: {summary}." + f" Unreadable files: {unreadable:,}." * bool(unreadable))
    return int(bool(statuses["invalid"] or unreadable))


def _print_report(report: "FileReport") -> None:
    print(report.file)
    if report.error:
        print(f"  invalid  {report.error}")
    elif not report.commands:
        print("  no commands")
    for verdict in report.commands:
        print(f"  {verdict.status:<8} {verdict.reason or verdict.command.strip()}")
        for feature, names in verdict.inert.items():
            print(f"{'':13}{feature}: {', '.join(names)}")
