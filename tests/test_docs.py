"""The manual's Python runs, its commands parse, and its names and links lead somewhere."""

import json
import pkgutil
import re
import threading
import tomllib
from urllib.parse import unquote, urlsplit

import pytest
import tyro
from luanti_engine import require_luanti
from manual import FENCE, ROOT, blocks_of, commands_in, follow, python_of, shell_lines

import mattock
from mattock.cli import main
from mattock.envs.registry import options_of
from mattock.learn.config import Budget

INDEX = ROOT / "docs" / "README.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DATA_READERS = {"json": json.loads, "toml": tomllib.loads}
BRIEFLY = {"train": [], "eval": ["--episodes", "2"], "video": ["--seconds", "0.2", "--size", "96", "64"]}


def pages_with(language):
    chosen = [page for page in PAGES if any(block.language == language for block in blocks_of(page))]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    return re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r'(?:src|href)="([^"]+)"', prose)


def broken_links(page):
    for link in links_of(page):
        url = urlsplit(link)
        if not url.scheme:
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists() or (
                target.suffix == ".md" and url.fragment not in {"", *anchors_of(target)}
            ):
                yield link


@pytest.fixture
def a_hosted_game(monkeypatch):
    """In place of the address that the reader's own `mattock play` would have printed."""
    from mattock.experiments.hosting import host

    with host("treechop", port=0, lockstep=True) as hosted:
        thread, connect = threading.Thread(target=hosted.session.run), mattock.connect
        monkeypatch.setattr(mattock, "connect", lambda url, **options: connect(hosted.url, **options))
        thread.start()
        yield
        hosted.session.stop()
        thread.join()


@pytest.fixture
def a_person_who_stops_at_once(monkeypatch):
    monkeypatch.setattr("mattock.web.console.open_in_browser", lambda url: None)
    monkeypatch.setattr("mattock.web.console.Console.wait", lambda self, until, for_a_player: ["stop"])


def run_briefly(words):
    if words[0] != "doctor":  # which starts Luanti, and has its own test
        assert main([*words, *BRIEFLY[words[0]]]) == 0


@pages_with("python")
def test_the_python_runs(page, tmp_path, monkeypatch, request):
    script = python_of(page)
    if "Luanti" in script:
        require_luanti()
    monkeypatch.chdir(tmp_path)
    if "mattock.connect(" in script:
        request.getfixturevalue("a_hosted_game")
    if "PlayCallback(" in script:
        request.getfixturevalue("a_person_who_stops_at_once")
    # All training stops after one update, which leaves a run for the blocks below it.
    monkeypatch.setattr(Budget, "spent", lambda self, steps, seconds: float(steps > 0))
    command = run_briefly if page.name == "tutorial.md" else None
    follow(page, command, edit=lambda script: re.sub(r"\bepisodes=\d+", "episodes=2", script))


def test_the_code_that_is_shown_for_the_sandbox_works_there():
    from mattock.experiments.mmo.evolution.tracing import trace
    from mattock.mmo.curricula.combined import text_of

    task, bot = (each.code for each in blocks_of(ROOT / "docs" / "llm-mmo.md") if each.language == "python")
    assert f"# is stored as {text_of(trace(task))}\n" in task
    assert bot == (ROOT / "tests" / "mmo" / "format_1.bot").read_text("utf-8")  # which other tests play


class Parsed(Exception):
    pass


@pytest.fixture
def mistake_in(monkeypatch, capsys):
    """What the real parser has against a command, which is stopped before it does anything."""
    parse = tyro.cli

    def parse_and_stop(*arguments, **options):
        raise Parsed(parse(*arguments, **options).arguments)

    def mistake_in(words):
        try:
            return capsys.readouterr().err if main(words) else None
        except SystemExit:  # after --help
            return None
        except Parsed as parsed:
            (given,) = parsed.args
        if words[0] != "train":  # The others may take their env from a run.
            return None
        env = given.get("env") if ":" not in (given.get("env") or "") else None
        unknown = {each.partition("=")[0] for each in given["settings"]} - {
            *options_of(env).__struct_fields__
        }
        return f"unknown options {unknown}" if unknown else None

    monkeypatch.setattr(tyro, "cli", parse_and_stop)
    return mistake_in


@pages_with("sh")
def test_the_commands_parse_and_name_what_exists(page, mistake_in):
    code = "".join(block.code for block in blocks_of(page) if block.language == "sh")
    assert [(words, mistake) for words in commands_in(code) if (mistake := mistake_in(words))] == []

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for listed in re.findall(r'"(?:\.|mattock)\[([\w,]+)\]', page.read_text("utf-8")):
        assert set(listed.split(",")) <= set(extras)
    for program, *arguments in shell_lines(code):
        if program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text("utf-8")


def test_the_check_of_commands_sees_mistakes(mistake_in):
    code = (
        """FLAGS="--steps 1e5"\nmattock train mmo $FLAGS \\\n  --set sampler=uniform  # fine\nls mattock\n"""
    )
    assert commands_in(code) == [["train", "mmo", "--steps", "1e5", "--set", "sampler=uniform"]]
    assert mistake_in(commands_in(code)[0]) is None
    assert "--stepz" in mistake_in(["train", "treechop", "--stepz", "1"])
    assert "sampler" in mistake_in(["train", "treechop", "--set", "sampler=uniform"])
    assert "unknown command" in mistake_in(["teach"])


def test_no_block_escapes_the_checks():
    for page in PAGES:
        for language, code, _ in blocks_of(page):
            assert language in ("python", "sh", "lua", "text", *DATA_READERS), page.name
            DATA_READERS.get(language, str)(code)


def test_the_names_and_the_files_in_the_text_exist():
    missing = []
    for page in PAGES:
        for name in set(re.findall(r"`(mattock(?:\.\w+)+)(?![\w.]*\*)", prose_of(page))):
            try:
                pkgutil.resolve_name(name)
            except (AttributeError, ImportError):
                missing.append((page.name, name))
        paths = r"(?<![\w/])(?:benchmarks|docs|examples|src|tests)/[\w/-]+\.(?:py|toml|txt)\b"
        missing += [
            (page.name, path)
            for path in re.findall(paths, page.read_text("utf-8"))
            if not (ROOT / path).exists()
        ]
    assert missing == []


def test_the_index_has_every_page_and_example():
    listed = {(INDEX.parent / urlsplit(link).path).resolve() for link in links_of(INDEX)}
    wanted = {*ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py")} - {INDEX}
    assert sorted(path.name for path in wanted if path.resolve() not in listed) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_images_resolve(page):
    assert list(broken_links(page)) == []


def test_the_checks_see_what_is_on_a_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`, too\n[a](#a-title-too) [b](page.md#gone) ![c](gone.png) [d](https://example.org)\n"
        "```python\nx = 1\n```\n```sh\n[e](code)\n```\n```diff\n-y = 1\n+y = 2\n z = 3\n```\n"
    )
    assert list(broken_links(page)) == ["page.md#gone", "gone.png"]
    assert python_of(page) == "\n\n\nx = 1\n\n\n\n\n\n\ny = 2\nz = 3\n"
