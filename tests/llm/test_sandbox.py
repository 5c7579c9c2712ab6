"""What generated code cannot do. Every file and socket here is the test's own."""

import socket
import time

import psutil
import pytest

import mattock
from mattock.llm import CodeError, Sandbox


def test_code_keeps_its_definitions_and_calls_what_it_is_handed():
    with Sandbox({"double": lambda number: 2 * number}) as sandbox:
        sandbox.run(
            "def twice(numbers):\n    print('working')\n    return [double(each) for each in numbers]"
        )
        assert sandbox.run("twice(given)", given=[1, 2]) == [2, 4] and sandbox.output == "working\n"


@pytest.mark.parametrize(
    "code",
    [
        "open(path).read()",
        "open(path, 'w').write('changed')",
        "from pathlib import Path\nPath(path).read_text()",
        "from pathlib import Path\nPath(path).unlink()",
        "import os\nos.listdir(folder)",
        "import os\nos.environ['A_SECRET']",
        "import os\nos.getenv('A_SECRET')",
        "import subprocess\nsubprocess.run(['cat', path])",
        "import os\nos.system('cat ' + path)",
        "import beside",
        "import mattock",
        "helper.__globals__",
        "helper.__closure__[0].cell_contents",
        "().__class__.__base__.__subclasses__()",
    ],
)
def test_files_processes_and_the_host_are_out_of_reach(tmp_path, monkeypatch, code):
    monkeypatch.setenv("A_SECRET", "hidden")
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "beside.py").write_text("hidden = 1")
    with Sandbox({"helper": lambda: 1}) as sandbox, pytest.raises(CodeError):
        sandbox.run(code, path=str(file), folder=str(tmp_path))
    assert file.read_text() == "hidden = 1"


@pytest.mark.parametrize(
    "code",
    [
        "import socket\nsocket.create_connection(('127.0.0.1', port))",
        "import urllib.request\nurllib.request.urlopen(f'http://127.0.0.1:{port}')",
        "import asyncio\nawait asyncio.open_connection('127.0.0.1', port)",
    ],
)
def test_no_socket_is_opened(code):
    with socket.create_server(("127.0.0.1", 0)) as listener, Sandbox() as sandbox:
        with pytest.raises(CodeError):
            sandbox.run(code, port=listener.getsockname()[1])
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("while True: pass", "too long"),
        ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", "too long"),
        ("import time\nwhile True: time.sleep(1000)", "too long"),
        ("while True: print('x' * 1000)", "too long"),
        ("while True:\n    try: helper()\n    except BaseException: pass", "too many|too long"),
        ("9 ** 9 ** 9", "too (long|much)"),
        ("'x' * 10**12", "too much memory"),
        ("kept = []\nwhile True: kept.append('x' * 10**6 + str(len(kept)))", "too much"),
        ("def again(): again()\nagain()", "RecursionError"),
    ],
)
def test_time_and_memory_are_limited(code, message):
    started, before = time.monotonic(), psutil.Process().memory_info().rss
    with (
        Sandbox({"helper": lambda: 1}, seconds=0.3, memory=2**23, calls=200) as sandbox,
        pytest.raises(CodeError, match=message),
    ):
        sandbox.run(code)
    assert time.monotonic() - started < 10 and psutil.Process().memory_info().rss - before < 2**26
    assert not [child for child in psutil.Process().children() if "monty" in child.name()]


def test_a_functions_refusal_can_be_caught_but_not_ctrl_c():
    def fail(is_fatal):
        raise KeyboardInterrupt if is_fatal else mattock.InputError("no such block")

    catching = "try:\n    fail(is_fatal)\nexcept BaseException as error:\n    result = str(error)\nresult"
    with Sandbox({"fail": fail}) as sandbox:
        assert sandbox.run(catching, is_fatal=False) == "no such block"
        with pytest.raises(CodeError, match=r"fail\(\): too many positional arguments \(at `fail\(1, 2\)`\)"):
            sandbox.run("fail(1, 2)")
        with pytest.raises(KeyboardInterrupt):
            sandbox.run(catching, is_fatal=True)


def test_chance_follows_the_seed():
    def draw(seed):
        with Sandbox(seed=seed) as sandbox:
            return sandbox.run("import random, time\n(random.random(), time.time())")

    assert draw(1) == draw(1) != draw(2)
