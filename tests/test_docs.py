"""The manual's Python runs, and its links lead somewhere."""

import re
import runpy
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from luanti_engine import require_luanti

from mattock.learn.config import Budget

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def python_of(page):
    """A page's Python blocks as one script, each line at the number that it has on the page."""
    text, script = page.read_text(encoding="utf-8"), ""
    for block in FENCE.finditer(text):
        if block[1] == "python":
            script += "\n" * (text.count("\n", 0, block.start(2)) - script.count("\n")) + block[2]
    return script


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r'(?:src|href)="([^"]+)"', prose):
        url = urlsplit(link)
        if not url.scheme:
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists() or (
                target.suffix == ".md" and url.fragment not in {"", *anchors_of(target)}
            ):
                yield link


@pytest.mark.parametrize("page", [page for page in PAGES if python_of(page)], ids=lambda page: page.name)
def test_the_python_runs(page, tmp_path, monkeypatch):
    if "Luanti" in python_of(page):
        require_luanti()
    monkeypatch.chdir(tmp_path)
    # All training stops after one update, which leaves a run for the blocks below it.
    monkeypatch.setattr(Budget, "spent", lambda self, steps, seconds: float(steps > 0))
    script = tmp_path / f"{page.stem}_md.py"
    script.write_text(re.sub(r"\bepisodes=\d+", "episodes=2", python_of(page)), encoding="utf-8")
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_images_resolve(page):
    assert list(broken_links(page)) == []


def test_the_checks_see_what_is_on_a_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`, too\n[a](#a-title-too) [b](page.md#gone) ![c](gone.png) [d](https://example.org)\n"
        "```python\nx = 1\n```\n```sh\n[e](code)\n```\n```python\ny = 2\n```\n"
    )
    assert list(broken_links(page)) == ["page.md#gone", "gone.png"]
    assert python_of(page) == "\n\n\nx = 1\n\n\n\n\n\ny = 2\n"
