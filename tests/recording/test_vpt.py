import json

import numpy as np
import pytest

from mattock import Event, FormatError, InputError
from mattock.recording import VideoWriter, import_vpt


def line(*keys, mouse=(), **fields):
    still = {"x": 640.0, "y": 360.0, "dx": 0.0, "dy": 0.0, "dwheel": 0.0, "buttons": [], "newButtons": []}
    keyboard = {"keys": [f"key.keyboard.{key}" for key in keys], "newKeys": [], "chars": "é"}
    usual = {
        "isGuiOpen": False,
        "hotbar": 3,
        "xpos": 1.0,
        "ypos": 64.0,
        "zpos": 2.0,
        "tick": 9,
        "inventory": [],
    }
    return json.dumps(
        {"mouse": still | dict(mouse), "keyboard": keyboard} | usual | fields, ensure_ascii=False
    )


def pair(folder, lines, frames=None, encoding="utf-8", newline="\n"):
    (folder / "play.1.jsonl").write_text("\n".join(lines) + "\n", encoding, newline=newline)
    with VideoWriter(folder / "play.1.mp4") as video:
        for k in range(len(lines) + 1 if frames is None else frames):
            video.write(np.full((180, 320, 3), 40 + k * 10, np.uint8))
    return folder / "play.1.mp4"


def pressed(recording):
    buttons = {key: values for key, values in recording.actions.items() if key != "camera"}
    return [{key for key, values in buttons.items() if values[k]} for k in range(len(recording))]


def test_keys_buttons_and_the_mouse_become_actions(tmp_path):
    lines = [
        line("w", "left.control", "space", "f3"),
        line("s", "a", "left.shift", mouse={"dx": 20, "dy": -10, "buttons": [0, 2], "newButtons": [0]}),
        line("d", "e", "q", "f", "escape", mouse={"buttons": [1, 4]}),
        line(hotbar=8),
        line("2", hotbar=1),
        line(hotbar=1),
    ]
    recording = import_vpt(pair(tmp_path, lines), tmp_path / "out")
    assert pressed(recording) == [
        {"forward", "sprint", "jump"},
        {"back", "left", "sneak", "attack", "pickItem"},
        {"right", "inventory", "drop", "swapHands", "ESC", "use"},
        {"hotbar.9"},
        {"hotbar.2"},
        set(),
    ]
    assert recording.actions["camera"][:2].tolist() == [[0, 0], [-1.5, 3]]
    np.testing.assert_allclose(recording.frames()[:, 0, 0, 0], range(40, 110, 10), atol=4)
    assert set(recording.controllers) == {"human"} and recording.infos[3]["hotbar"] == 8


def test_an_attack_that_is_stuck_from_the_start_is_ignored(tmp_path):
    clicks = [{"buttons": [0], "newButtons": new} for new in ([0], [], [0], [])]
    recording = import_vpt(pair(tmp_path, [line(mouse=each) for each in clicks]), tmp_path / "out")
    assert recording.actions["attack"].tolist() == [0, 0, 1, 1]


def test_the_cursor_is_drawn_while_a_screen_is_open(tmp_path):
    lines = [
        line(),
        line(isGuiOpen=True, mouse={"x": 400, "y": 200}),
        line(isGuiOpen=True, mouse={"x": -1e30}),
    ]
    frames = import_vpt(pair(tmp_path, lines), tmp_path / "out", lossless=True).frames()
    rows, columns = np.nonzero(frames[1, ..., 0] != frames[1, 0, 0, 0])
    assert (columns.min(), rows.min()) == (100, 50) and columns.max() < 116 and 55 < rows.max() < 66
    assert np.ptp(frames[0]) == np.ptp(frames[2]) == 0


def test_growing_statistics_become_events(tmp_path):
    logs, planks = "minecraft.mine_block:minecraft.oak_log", "minecraft.craft_item:minecraft.oak_planks"
    totals = [{logs: 50}, {logs: 51, "minecraft.custom:minecraft.jump": 1}, None, {logs: 51, planks: 4}]
    recording = import_vpt(pair(tmp_path, [line(stats=each) for each in totals]), tmp_path / "out")
    broke, crafted = (
        Event(kind, 0, *what, (1, 64, 2), 9)
        for kind, *what in [("break", "oak_log", 1), ("craft", "oak_planks", 4)]
    )
    assert recording.events == [[], [broke], [], [crafted]]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("cp1252", "\n")])
def test_files_as_they_are_found(tmp_path, encoding, newline):
    pair(tmp_path, [line("w"), "", "null", " ", line("s"), line("a"), ""], 4, encoding, newline)
    recording = import_vpt(tmp_path / "play.1.jsonl", tmp_path / "out", size=(64, 36))
    assert pressed(recording) == [{"forward"}, set(), {"back"}]  # no frame follows the last line
    assert recording.frames().shape == (4, 36, 64, 3)


@pytest.mark.parametrize(("frames", "steps"), [(3, 2), (9, 6)])
def test_a_length_mismatch_is_explained(tmp_path, frames, steps):
    source = pair(tmp_path, [line()] * 6, frames)
    with pytest.raises(InputError, match=f"{frames} frames .* 6 lines.*trim=True"):
        import_vpt(source, tmp_path / "out")
    assert len(import_vpt(source, tmp_path / "out", trim=True)) == steps


def test_a_bad_pair_is_named_and_leaves_nothing(tmp_path):
    source = pair(tmp_path, [line(), "", line(hotbar=9)])
    with pytest.raises(FormatError, match=r"line 3.*hotbar"):
        import_vpt(source, tmp_path / "out")
    source.with_suffix(".jsonl").write_text(line())
    source.write_bytes(b"not a video")
    with pytest.raises(FormatError, match=r"play\.1\.mp4 is damaged"):
        import_vpt(source, tmp_path / "out")
    source.unlink()
    with pytest.raises(InputError, match=r"no .*play\.1\.mp4"):
        import_vpt(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()
