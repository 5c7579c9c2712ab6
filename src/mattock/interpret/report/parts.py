"""What a report is made of, and the page that shows it."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jinja2
import msgspec

from mattock.experiments.intervals import Estimate
from mattock.files import write_atomically

Verdict = Literal["found", "in part", "weak", "not found", "shown", "skipped"]


class Picture(NamedTuple):
    data: bytes
    kind: str  # "png" or "svg+xml"
    caption: str = ""

    @property
    def address(self) -> str:
        return f"data:image/{self.kind};base64,{base64.b64encode(self.data).decode()}"


class Figure(NamedTuple):
    """One chart, or tiles in rows of so many `columns`."""

    caption: str
    pictures: list[Picture]
    columns: int = 1


@dataclass(frozen=True)
class Finding:
    """Its first sentence is the answer, and the verdict follows from the measures by fixed rules."""

    verdict: Verdict
    sentences: list[str]
    measures: dict[str, Any] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list, repr=False)
    table: list[list[str]] = field(default_factory=list, repr=False)  # the first row is the heading


class Question(NamedTuple):
    text: str
    method: str


@dataclass(frozen=True)
class Inspection:
    policy: str
    env: str
    target: str
    facts: dict[str, str]
    findings: dict[str, Finding]
    questions: dict[str, Question] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """Plain data, without the pictures."""
        findings = {
            key: {
                "verdict": each.verdict,
                "sentences": each.sentences,
                "measures": msgspec.to_builtins(each.measures),
            }
            for key, each in self.findings.items()
        }
        return {"policy": self.policy, "env": self.env, "target": self.target, "findings": findings}

    def save(self, path: str | os.PathLike[str]) -> None:
        """One HTML file, which needs nothing else."""
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True
        )
        page = pages.get_template("page.html").render(inspection=self)
        write_atomically(Path(path), page.encode(errors="replace"))


def with_interval(estimate: Estimate, digits: int = 2) -> str:
    value, low, high = (
        f"{round(each, digits) + 0:.{digits}f}" for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} ({low} to {high})"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def judged(is_found: bool, is_hinted: bool) -> Verdict:
    return "found" if is_found else "weak" if is_hinted else "not found"
