"""Packs that the tests draw themselves."""

import contextlib
import io
import pickle
import shutil
import struct
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import quiet_world, seeded

from mattock import Camera, InputError
from mattock.content import load_content

TEXTURES = "assets/minecraft/textures"
RED, BLUE, GRAY = (200, 0, 0), (0, 0, 200), (150, 150, 150)
SIDE, BOTTOM, TOP = 0, 2, 3


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def plain(colour, size=(16, 16)):
    return Image.new("RGBA", size, colour)


@pytest.fixture
def make_pack(tmp_path):
    def make(images):
        for name, image in images.items():
            (path := tmp_path / "pack" / TEXTURES / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(image if isinstance(image, bytes) else png(image))
        return tmp_path / "pack"

    return make


def texture(content, index):
    """As [row, column, channel], and where it is solid."""
    colours = content.rules.texels.array.reshape(-1, 4, 16, 16, 1)[index, 0] >> np.array([0, 8, 16]) & 255
    return colours, content.rules.cutouts.array.reshape(-1, 16, 1)[index] >> np.arange(16) & 1 == 1


def face(content, block, which=SIDE):
    return texture(content, content.rules.blocks[content.block_state(block)].textures[which])


def icon(content, item):
    return texture(content, content.rules.items[content.item_id(item)].icon)


def colours_of(picture):
    return set(map(tuple, picture[0][picture[1]].tolist()))


def test_what_matches_is_replaced_and_the_rest_stays(make_pack):
    names = "block/stone", "block/furnace_side", "block/Oak_Log_Top", "item/apple", "block/torch"
    pack = make_pack(dict.fromkeys(names, plain(RED)) | {"block/furnace_top": plain(BLUE), "block/x": b"?"})
    ours, theirs = load_content(), load_content(texture_pack=pack)
    for picture in face(theirs, "stone"), face(theirs, "furnace"), face(theirs, "oak_log", TOP):
        assert colours_of(picture) == {RED}
    assert colours_of(icon(theirs, "apple")) == colours_of(icon(theirs, "torch")) == {RED}
    assert colours_of(face(theirs, "furnace", TOP)) == {BLUE}
    assert {colour[1:] for colour in colours_of(icon(theirs, "stone"))} == {(0, 0)}
    for block in "dirt", "oak_log", "smooth_stone", "torch":
        assert np.array_equal(face(theirs, block)[0], face(ours, block)[0])


def test_gray_plants_and_water_are_tinted(make_pack):
    overlay = plain((0, 0, 0, 0))
    overlay.paste(plain(GRAY, (16, 4)))
    gray = dict.fromkeys(["block/grass_block_top", "block/oak_leaves", "block/water_still"], plain(GRAY))
    sides = {"block/grass_block_side": plain(RED), "block/grass_block_side_overlay": overlay}
    content = load_content(texture_pack=make_pack(gray | sides | {"block/birch_leaves": plain(RED)}))
    side = face(content, "grass_block")[0]
    pixels = [side[0, 0], side[15, 0]]
    pixels += [face(content, block, TOP)[0][0, 0] for block in ("grass_block", "oak_leaves", "water")]
    assert [pixel.argmax() for pixel in pixels] == [1, 0, 1, 1, 2]
    assert colours_of(face(content, "birch_leaves")) == {RED}


@pytest.mark.parametrize("side", [8, 16, 128])
@pytest.mark.parametrize("mode", ["RGBA", "RGB", "P", "LA", "I;16"])
def test_any_size_and_colour_type_gives_the_first_frame(make_pack, mode, side):
    strip = plain(BLUE, (side, 3 * side))
    strip.paste(plain(GRAY, (side, side)))
    strip.paste(plain((0, 0, 0, 0), (side // 2, side)))
    if mode == "I;16":
        image = Image.fromarray(np.asarray(strip)[..., 0].astype(np.uint16) * 257)
    else:
        image = strip.quantize() if mode == "P" else strip.convert(mode)
    colours, solid = face(load_content(texture_pack=make_pack({"block/glass": image})), "glass")
    assert (colours[:, 8:] == GRAY).all() and solid[:, 8:].all()
    assert (solid[:, :8] == (mode in ("RGB", "I;16"))).all()


@pytest.mark.parametrize("with_folder", [False, True])
def test_a_zip_shows_in_a_world_and_in_its_pickle(make_pack, tmp_path, with_folder):
    pack = make_pack({"block/grass_block_top": plain(RED)})
    inside = (tmp_path, "pack") if with_folder else (pack, ".")
    archive = shutil.make_archive(tmp_path / "zipped", "zip", *inside)
    world, ours = quiet_world(texture_pack=archive), quiet_world()
    assert world.snapshot() == ours.snapshot()
    grounds = [each.render((16, 16))[-1, 8] for each in (world, pickle.loads(pickle.dumps(world)), ours)]
    assert [ground.argmax() for ground in grounds] == [0, 0, 1]


def test_an_edit_shows_and_a_mod_wins(make_pack, make_mod):
    for colour in RED, BLUE:
        pack = make_pack({"block/stone": plain(colour), "block/sand": plain(colour)})
        assert colours_of(face(load_content(texture_pack=pack), "stone")) == {colour}
    content = load_content(make_mod(data='textures.sand.palette = "red"'), pack)
    assert colours_of(face(content, "stone")) == {BLUE} and BLUE not in colours_of(face(content, "sand"))


def claiming(width, height):
    """Decoding it would fail, so a message about its size shows that none was tried."""
    data = png(plain(RED))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ({"stone": claiming(2048, 2048)}, r"stone\.png: it is 2,048×2,048 pixels"),
        ({"stone": claiming(100_000, 100_000)}, "the limit is 1,024×32,768"),
        (
            {
                f"{wood}_{part}": claiming(1024, 32_768)
                for wood in ("oak", "birch", "spruce")
                for part in ("log", "planks", "leaves")
            },
            "268,435,456 pixels",
        ),
        ({"stone": bytes(2**24 + 1)}, r"stone\.png: it has 16,777,217 bytes"),
        ({"stone": b"GIF89a"}, r"stone\.png: it is not a PNG"),
        ({"stone": png(plain(RED))[:45]}, r"stone\.png: .*damaged"),
    ],
)
def test_a_wrong_image_is_refused_in_a_folder_and_in_a_zip(make_pack, tmp_path, images, message):
    pack = make_pack({f"block/{name}": image for name, image in images.items()})
    for path in pack, shutil.make_archive(tmp_path / "zipped", "zip", pack):
        with pytest.raises(InputError, match=message):
            load_content(texture_pack=path)


def test_what_is_not_a_pack_is_refused(tmp_path):
    with (tmp_path / "huge.zip").open("wb") as file:
        file.truncate(2**28 + 1)
    (tmp_path / "notes.txt").write_text("hello")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    for path, message in (
        (tmp_path / "huge.zip", "the limit is 268,435,456"),
        (tmp_path / "notes.txt", "neither a folder nor a zip"),
        (tmp_path / "gone.zip", "cannot read"),
        (tmp_path / "empty.zip", "not a texture pack"),
        (tmp_path, "not a texture pack"),
        (7, "expected the path"),
    ):
        with pytest.raises(InputError, match=message):
            load_content(texture_pack=path)


@seeded(150)
@given(place=st.floats(0, 0.999), byte=st.integers(0, 255), in_image=st.booleans())
def test_a_damaged_pack_is_refused_or_harmless(tmp_path_factory, place, byte, in_image):
    def damaged(data):
        at = int(place * len(data))
        return data[:at] + bytes([byte]) + data[at + 1 :]

    path, image = tmp_path_factory.mktemp("pack") / "pack.zip", png(plain(RED))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{TEXTURES}/block/stone.png", damaged(image) if in_image else image)
    if not in_image:
        path.write_bytes(damaged(path.read_bytes()))
    with contextlib.suppress(InputError):
        assert load_content(texture_pack=path).fingerprint == load_content().fingerprint


@pytest.mark.parametrize(
    ("x", "z", "yaw"), [(0.5, -1.5, 0), (2.5, 0.5, 90), (0.5, 2.5, 180), (-1.5, 0.5, 270)]
)
def test_an_image_reads_from_left_to_right_on_every_side(make_pack, x, z, yaw):
    image = plain(BLUE)
    image.paste(RED, (0, 0, 8, 16))
    world = quiet_world(texture_pack=make_pack({"block/stone": image}))
    world.set_block((0, 20, 0), "stone")
    row = world.render((64, 64), camera=Camera((x, 20.5, z), yaw, 0))[32]
    assert (row[26].argmax(), row[38].argmax()) == (0, 2)
