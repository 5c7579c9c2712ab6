"""The boxes of each shape. They are laid out facing south (+z), and turned afterwards."""

from collections.abc import Callable
from typing import NamedTuple

from mattock.content import states
from mattock.content.schema import Block, Boxes, Corners
from mattock.content.states import FACING, FLIPPED_HALF, OPEN, SIDES, Choice, State

FULL = (0, 0, 0, 16, 16, 16)
NOTHING = (0, 0, 0, 0, 0, 0)
_FENCE_HEIGHT = 24  # too high to jump over
_BACK_PANEL = (0, 0, 0, 16, 16, 3)


class Form(NamedTuple):
    boxes: Boxes
    collision: Boxes
    outline: Corners


class Shape(NamedTuple):
    form: Callable[[Block, State], Form]
    choices: tuple[Choice, ...] = ()
    turns_textures: bool = False  # the picture follows the boxes, as a bed's pillow must


def form_of(block: Block, state: State) -> Form:
    form = SHAPES[block.shape].form(block, state)
    collision = form.collision if block.collision is None else block.collision
    form = Form(form.boxes, collision, block.outline or form.outline)
    for _ in range(quarter_turns(state)):
        form = Form(
            tuple(map(_turned, form.boxes)), tuple(map(_turned, form.collision)), _turned(form.outline)
        )
    return form


def quarter_turns(state: State) -> int:
    return SIDES.index(state.get("facing", "south"))


def _turned(box: Corners) -> Corners:
    x0, y0, z0, x1, y1, z1 = box
    return 16 - z1, y0, x0, 16 - z0, y1, x1


def _bounds(boxes: Boxes) -> Corners:
    x0, y0, z0, x1, y1, z1 = zip(*boxes or (NOTHING,), strict=True)
    return min(x0), min(y0), min(z0), max(x1), max(y1), max(z1)


def _solid(*boxes: Corners) -> Form:
    return Form(boxes, boxes, _bounds(boxes))


def _slab(block: Block, state: State) -> Form:
    return _solid(
        {"bottom": (0, 0, 0, 16, 8, 16), "top": (0, 8, 0, 16, 16, 16), "double": FULL}[state["type"]]
    )


def _stairs(block: Block, state: State) -> Form:
    if state["half"] == "top":
        return _solid((0, 8, 0, 16, 16, 16), (0, 0, 8, 16, 8, 16))
    return _solid((0, 0, 0, 16, 8, 16), (0, 8, 8, 16, 16, 16))


def _arms(state: State, width: int, bottom: int, top: int) -> Boxes:
    """A bar along each axis that has a link. Opposite links share one, to keep a fence within MAX_BOXES."""
    south, west, north, east = (state[side] in ("true", "low") for side in SIDES)
    near, far = 8 - width // 2, 8 + width // 2
    along_x = (0 if west else near, bottom, near, 16 if east else far, top, far)
    along_z = (near, bottom, 0 if north else near, far, top, 16 if south else far)
    return (along_x,) * (west or east) + (along_z,) * (north or south)


def _fence(block: Block, state: State) -> Form:
    boxes = ((6, 0, 6, 10, 16, 10), *_arms(state, 2, 6, 9), *_arms(state, 2, 12, 15))
    return Form(
        boxes, _arms(state, 4, 0, _FENCE_HEIGHT) or ((6, 0, 6, 10, _FENCE_HEIGHT, 10),), _bounds(boxes)
    )


def _wall(block: Block, state: State) -> Form:
    boxes = ((4, 0, 4, 12, 16, 12), *_arms(state, 6, 0, 14))
    return Form(boxes, ((4, 0, 4, 12, _FENCE_HEIGHT, 12), *_arms(state, 6, 0, _FENCE_HEIGHT)), _bounds(boxes))


def _pane(block: Block, state: State) -> Form:
    return _solid(*_arms(state, 2, 0, 16) or ((7, 0, 7, 9, 16, 9),))


def _fence_gate(block: Block, state: State) -> Form:
    posts = ((0, 5, 7, 2, 16, 9), (14, 5, 7, 16, 16, 9))
    outline = (0, 0, 6, 16, 16, 10)
    if state["open"] == "true":
        leaves = [(x, y, 9, x + 2, y + 3, 15) for x in (0, 14) for y in (6, 12)]
        return Form((*posts, *leaves, (0, 9, 13, 2, 12, 15), (14, 9, 13, 16, 12, 15)), (), outline)
    bars = ((2, 6, 7, 14, 9, 9), (2, 12, 7, 14, 15, 9), (6, 9, 7, 10, 12, 9))
    return Form(posts + bars, ((0, 0, 6, 16, _FENCE_HEIGHT, 10),), outline)


def _door(block: Block, state: State) -> Form:
    return _solid((13, 0, 0, 16, 16, 16) if state["open"] == "true" else _BACK_PANEL)


def _trapdoor(block: Block, state: State) -> Form:
    if state["open"] == "true":
        return _solid(_BACK_PANEL)
    return _solid((0, 13, 0, 16, 16, 16) if state["half"] == "top" else (0, 0, 0, 16, 3, 16))


def _layers(block: Block, state: State) -> Form:
    height = 2 * int(state["layers"])
    box = (0, 0, 0, 16, height, 16)
    return Form((box,), ((0, 0, 0, 16, height - 2, 16),) if height > 2 else (), box)  # feet sink in one layer


def _always(form: Form) -> Callable[[Block, State], Form]:
    return lambda block, state: form


_TORCH = ((7, 0, 7, 9, 7, 9), (6, 7, 6, 10, 11, 10))
_WALL_TORCH = ((7, 3, 1, 9, 10, 3), (6, 10, 0, 10, 14, 4), (7, 5, 0, 9, 7, 1))

SHAPES = {
    "empty": Shape(_always(_solid())),
    "fluid": Shape(_always(_solid()), (states.counted("level", 0, 8),)),
    "cube": Shape(_always(_solid(FULL))),
    "cross": Shape(_always(Form((), (), (2, 0, 2, 14, 13, 14)))),
    "boxes": Shape(lambda block, state: _solid(*block.boxes or ()), turns_textures=True),
    "slab": Shape(_slab, (states.SLAB_TYPE,)),
    "stairs": Shape(_stairs, (FACING, FLIPPED_HALF)),
    "fence": Shape(_fence, states.LINKS),
    "fence_gate": Shape(_fence_gate, (FACING, OPEN)),
    "wall": Shape(_wall, states.WALL_LINKS),
    "pane": Shape(_pane, states.LINKS),
    "ladder": Shape(_always(Form(((0, 0, 0, 16, 16, 1),), (_BACK_PANEL,), _BACK_PANEL)), (FACING,)),
    "door": Shape(_door, (FACING, states.TALL_HALF, OPEN), turns_textures=True),
    "trapdoor": Shape(_trapdoor, (FACING, FLIPPED_HALF, OPEN)),
    "torch": Shape(_always(Form(_TORCH, (), _bounds(_TORCH)))),
    "wall_torch": Shape(_always(Form(_WALL_TORCH, (), _bounds(_WALL_TORCH))), (FACING,)),
    "layers": Shape(_layers, (states.counted("layers", 1, 8),)),
}
