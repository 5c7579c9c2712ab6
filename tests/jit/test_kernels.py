import os
import subprocess
import sys
import textwrap
from typing import Annotated

import numpy as np
import pytest

from mattock.jit import REFERENCE, Array, Pool, Struct, as_numpy, f32, i16, i32, inline, kernel, u8
from mattock.jit.layout import refer
from mattock.jit.random import Generator, next_bits
from mattock.jit.simd import (
    bits,
    floats,
    gather,
    ints,
    lane_numbers,
    load_floats,
    load_ints,
    permute,
    select,
    store,
    store_rgb,
)


class Point(Struct):
    x: float
    tag: i16
    seen: bool


class Shape(Struct):
    flag: u8
    corners: Annotated[Array[Point], 3]
    extra: Pool[Point]
    origin: Annotated[Point, REFERENCE]


@inline
def doubled(value: float) -> float:
    return 2 * value


@kernel
def visit(points: Array[Point]) -> float:
    total = 0.0
    for point in points:
        point.seen = True
        total += doubled(point.x) + point.tag
    return total


@kernel
def visit_shape(shape: Shape) -> tuple[float, int]:
    local = Point()
    local.x = 100.0
    shape.extra[0] = local
    return visit(shape.corners[1:]) + visit(shape.extra) + shape.origin.x, shape.flag - 256


def test_python_numpy_and_kernels_see_the_same_memory():
    shape = Shape(flag=255)
    refer(shape, "origin", Point(x=0.5))
    shape.extra.resize(2)
    shape.extra[1].tag = -7
    as_numpy(shape.corners)["x"] = [1, 2, 3]
    assert visit_shape(shape) == (2 * (2 + 3) + 2 * 100 - 7 + 0.5, -1)
    assert [corner.seen for corner in shape.corners] == [False, True, True]
    assert shape.extra.array["x"].tolist() == [100, 0]


def test_a_kernel_refuses_the_wrong_struct():
    with pytest.raises(TypeError, match="must be a Shape"):
        visit_shape(Point())


@kernel
def mix_lanes(values: Array[f32], table: Array[i32], small: Array[u8], rgb: Array[u8]) -> int:
    loaded = load_floats(values, 1)
    store(values, 0, select(loaded > 8.0, 1 / loaded, loaded * 2 - floats(lane_numbers())))
    store(small, 0, permute(load_ints(table, 0), 15 - lane_numbers()) + gather(table, ints(loaded)))
    store_rgb(rgb, 0, lane_numbers() << 16 | 0x7F000201)
    return bits(~(loaded > 3.0))


def test_vectors_agree_with_numpy():
    values, table = np.arange(17, dtype=np.float32), np.arange(17, dtype=np.int32) * 3
    loaded, small, rgb = values[1:].copy(), np.zeros(16, np.uint8), np.zeros(48, np.uint8)
    mask = mix_lanes(Pool.over(values, f32), Pool.over(table, i32), Pool.over(small, u8), Pool.over(rgb, u8))
    assert mask == 0b111
    assert np.array_equal(values[:16], np.where(loaded > 8, 1 / loaded, loaded * 2 - np.arange(16)))
    assert np.array_equal(small, table[15::-1] + table[1:])
    assert rgb.reshape(16, 3).tolist() == [[1, 2, lane] for lane in range(16)]


@kernel
def draw(generator: Generator) -> int:
    return next_bits(generator)


def test_the_generator_is_splitmix64():
    generator = Generator(state=1234567)  # the reference implementation's published test vector
    assert [draw(generator) % 2**64 for _ in range(2)] == [6457827717110365317, 3203168211198807973]


def run_script(folder, source, **environment):
    (folder / "script.py").write_text(textwrap.dedent(source))
    environment = {**os.environ, "MATTOCK_CACHE_DIR": str(folder / "cache"), **environment}
    command = [sys.executable, "-B", "script.py"]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_planted_overruns_raise_with_bounds_checks_on_even_after_a_run_without(tmp_path):
    script = """
        import numpy as np
        from mattock.jit import Array, Pool, i32, kernel
        from mattock.jit.simd import bits, gather, lane_numbers, load_ints, store

        @kernel
        def overrun(values: Array[i32], way: int) -> int:
            if way == 0:
                return values[20]
            if way == 1:
                return bits(load_ints(values, 5) > 0)
            if way == 2:
                store(values, 5, lane_numbers())
            return bits(gather(values, lane_numbers() + (way - 2) * 5) > 0)

        @kernel
        def caller(values: Array[i32], way: int) -> int:
            return overrun(values, way)

        for way in range(4):
            try:
                caller(Pool.over(np.zeros(64, np.int32)[:20], i32), way)
            except IndexError:
                print(way, end="")
    """
    assert run_script(tmp_path, script, MATTOCK_BOUNDS_CHECK="0") == ""
    assert run_script(tmp_path, script, MATTOCK_BOUNDS_CHECK="1") == "0123"


def test_the_cache_follows_an_edit_in_another_file(tmp_path):
    helper = (
        "from mattock.jit import inline\nSTEP = {}\n@inline\ndef bump(x: int) -> int:\n    return x + {}\n"
    )
    script = """
        from helper import STEP, bump
        from mattock.jit import kernel

        @kernel
        def run(x: int) -> int:
            return bump(x) * STEP

        print(run(1), end="")
    """
    for step, added, expected in (10, 1, "20"), (10, 2, "30"), (100, 2, "300"):
        (tmp_path / "helper.py").write_text(helper.format(step, added))
        assert run_script(tmp_path, script) == expected


def test_a_full_cache_need_not_be_writable(tmp_path):
    script = """
        import os, sys
        from mattock.jit import kernel

        @kernel
        def double(x: int) -> int:
            return 2 * x

        def refuse_writing(event, arguments):  # Modes would not stop root.
            if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                raise PermissionError(arguments[0])

        if os.environ["READ_ONLY"]:
            sys.dont_write_bytecode = True
            sys.addaudithook(refuse_writing)
        print(double(4), end="")
    """
    assert [run_script(tmp_path, script, READ_ONLY=flag) for flag in ("", "1")] == ["8", "8"]
