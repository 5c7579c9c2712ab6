"""`mattock inspect`, and its page in a real browser."""

import json
import os
from pathlib import Path

import pytest
from browsing import find_chromium, launch
from playwright.sync_api import sync_playwright

import mattock
from mattock import interpret
from mattock.cli import main
from mattock.learn.config import PPOConfig, TrainConfig

HAND_BUILT = Path(__file__).parents[1] / "hand_built.py"
TINY = mattock.Budget(steps=8), TrainConfig(worlds=1, ppo=PPOConfig(rollout_steps=8))


def test_the_page_needs_no_network_and_keeps_a_name_as_text(tmp_path, capsys):
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    policy = tmp_path / "<img src=x onerror=alert(1)> $a$ {{7}}.py"
    policy.write_text("from hand_built import Steerer\ndef make(envs): return Steerer()")
    arguments = ["--env", f"{HAND_BUILT}:Orchard", "--episodes", "8", "--out", str(tmp_path / "page.html")]
    assert main(["inspect", f"{policy}:make", *arguments, "--json"]) == 0
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [findings[key]["verdict"] for key in ("steering", "mirror", "detectors", "gradient")] == [
        "found"
    ] * 4
    assert "skipped" not in [each["verdict"] for each in findings.values()]

    with sync_playwright() as playwright:
        page, noise = launch(playwright).new_context(offline=True).new_page(), []
        page.on("console", lambda message: noise.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:")) or noise.append(request.url)
        )
        page.goto((tmp_path / "page.html").as_uri())
        assert f"{policy}:make" in page.inner_text("h1") and noise == []
        assert page.locator("section").count() == len(findings)
        assert findings["steering"]["sentences"][1] in page.inner_text("#steering")
        widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
        assert len(widths) > 50 and min(widths) > 0


def test_a_blind_run_has_its_analyses_skipped_with_the_reason(tmp_path, capsys):
    mattock.train("treechop", tmp_path / "run", *TINY, env_options={"observe": "state"})
    assert main(["inspect", str(tmp_path / "run"), "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["findings"].pop("heads")["verdict"] == "not found"
    assert {each["sentences"][0] for each in summary["findings"].values()} == {
        "Skipped: the policy sees no image."
    }
    assert (
        Path(summary["report"]) == tmp_path / "run" / "inspection.html" and Path(summary["report"]).is_file()
    )


@pytest.mark.parametrize(
    ("env", "options", "key", "reason"),
    [
        ("treechop", {"actions": "keyboard"}, "steering", "actions are not one list"),
        ("navigate", {}, "mirror", "also sees 'task'"),
        ("combat", {"size": (16, 16)}, "detectors", "#logs shows in only"),
    ],
)
def test_other_reasons_to_skip(tmp_path, env, options, key, reason):
    run = mattock.train(env, tmp_path, *TINY, env_options=options)
    findings = interpret.inspect(run.folder, only=[key, "filters"]).findings
    assert findings[key].verdict == "skipped" and reason in findings[key].sentences[0]
    assert len(findings["filters"].figures) == 2


def test_the_report_does_not_replace_another_kind_of_file(tmp_path, capsys):
    assert main(["inspect", "runs/any", "--out", str(tmp_path / "config.json")]) == 2
    assert "an .html file" in capsys.readouterr().err
