import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import seeded

from mattock import InputError
from mattock.world.commands.snbt import parse_snbt


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3b", 3),
        ("-7L", -7),
        ("1.5", 1.5),
        ("2F", 2.0),
        (".5e1d", 5.0),
        ("True", 1),
        ("007", "007"),
        ("1e5", "1e5"),
        ("oak_log", "oak_log"),
        (r'"a \"b\" \\ }"', 'a "b" \\ }'),
        ('\'{"text":"Bo"}\'', '{"text":"Bo"}'),
        ('""', ""),
        ("[I; 1, -2]", [1, -2]),
        ("[ {x : 1,} , {'y z':[]} ]", [{"x": 1}, {"y z": []}]),
    ],
)
def test_values(text, value):
    parsed = parse_snbt(f"{{Key:{text}}}")
    assert parsed == {"Key": value} and type(parsed["Key"]) is type(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "expected '{'"),
        ("{a:1", "expected '}' .* found the end"),
        ("{a:1}}", "expected the end"),
        ("{,}", "expected a key"),
        ("{id:minecraft:stone}", "found ':stone}'"),
        (r'{a:"\n"}', "expected a value"),
        ("{a:" + "[" * 1000, "more than 32 deep"),
        ("{a:" + "9" * 9000 + "}", "limit is 2,048"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_snbt(text)


def written(value, space):
    if isinstance(value, dict):
        pairs = (f"{written(key, space)}{space}:{written(each, space)}" for key, each in value.items())
        return f"{space}{{{','.join(pairs)}{space}}}"
    if isinstance(value, list):
        return f"{space}[{','.join(written(each, space) for each in value)}]"
    if isinstance(value, str):
        return space + '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f"{space}{value!r}{'L' if isinstance(value, int) else 'd'}{space}"


KEYS = st.text(min_size=1, max_size=5)
SCALARS = st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False) | KEYS
VALUES = st.recursive(SCALARS, lambda each: st.lists(each) | st.dictionaries(KEYS, each), max_leaves=8)


@seeded(200)
@given(st.dictionaries(KEYS, VALUES, max_size=3), st.sampled_from(["", " "]))
def test_what_is_written_is_read_back(compound, space):
    assert parse_snbt(written(compound, space)) == compound


@seeded(500)
@given(st.text("{}[]:,;'\"\\ aI1.-e", max_size=16))
def test_any_text_is_read_or_refused(text):
    try:
        compound = parse_snbt("{a:" + text + "}")
    except InputError as error:
        assert "NBT" in str(error)
    else:
        assert parse_snbt(written(compound, "")) == compound
