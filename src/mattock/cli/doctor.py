from mattock.cli.common import Json, print_json, print_table
from mattock.progress import progress_bars


def run(*, json: Json = False) -> None:
    """Say what is installed, and what each missing part needs.

    If Luanti is there, it is started once, which takes a few seconds.
    """
    from mattock.experiments.doctor import examine

    with progress_bars() as report:
        findings = examine(report)
    if json:
        print_json({"parts": findings})
    else:
        rows = [(each.part, "ok" if each.works else "missing", each.detail) for each in findings]
        print_table(("Part", "State", "Detail"), rows)
