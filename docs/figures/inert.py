"""Rewrites the table at the end of docs/task-files.md: python docs/figures/inert.py"""

from pathlib import Path

from mattock.content.inert import inert_features

PAGE = Path(__file__).parents[1] / "task-files.md"
HEADING = "| Feature | Here | Names |\n|---|---|---|\n"
KINDS = {
    "things": "",
    "nbt": "NBT: ",
    "commands": "Commands: ",
    "effects": "Effects: ",
    "rules": "Game rules: ",
    "options": "Selector options: ",
}


def row(title, feature):
    groups = [
        label + ", ".join(f"`{name}`" for name in names)
        for kind, label in KINDS.items()
        if (names := getattr(feature, kind))
    ]
    return f"| {title[0].upper()}{title[1:]} | {feature.about} | {'. '.join(groups)} |\n"


def table():
    return HEADING + "".join(row(title, feature) for title, feature in inert_features().items())


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(HEADING)[0] + table(), encoding="utf-8")
