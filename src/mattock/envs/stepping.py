"""The compiled part of a step. Threads take worlds from one queue, and tick and draw them without the GIL."""

from mattock.engine.features import count_items, describe_player
from mattock.engine.seats import seat_of
from mattock.engine.sightings import OTHER_PLAYERS, list_nearest
from mattock.engine.state import EntityKind, Player, WorldState
from mattock.engine.surroundings import Vantage, read_surroundings
from mattock.engine.tick import run_ticks
from mattock.jit import Array, Pool, Struct, f32, inline, kernel, u8, u16
from mattock.jit.simd import fetch_and_add
from mattock.render.canvas import Canvas
from mattock.render.frame import draw_frame, look_from
from mattock.render.projection import Viewpoint

DONE = -1


class Work(Struct):
    worlds: Pool[WorldState]
    ticks: Pool[int]  # still to run before a world is observed; DONE once it has been, or if it is left out
    queue: Pool[int]  # the next world to take
    stalled: bool  # some world needs more room
    fresh: bool  # there are no earlier frames to stack
    observing: bool
    fov: float
    far: float
    gray: bool
    stack: int
    images: Pool[u8]  # an observation that is not wanted is empty
    depths: Pool[f32]
    labels: Pool[u16]
    blocks: Pool[u16]
    state: Pool[f32]
    inventory: Pool[f32]
    mobs: Pool[f32]
    drops: Pool[f32]
    players: Pool[f32]
    vantages: Pool[Vantage]  # these and the observations have a row for each seat


@kernel
def _observe(work: Work, world: WorldState, player: Player) -> None:
    """All but the picture, while the world is still in the processor's cache."""
    if len(work.blocks):
        seat, size = seat_of(world, player), len(work.blocks) // len(work.vantages)
        read_surroundings(world, player, work.vantages[seat], work.blocks[seat * size :])
    if len(work.state):
        describe_player(world, player, work.state)
    if len(work.inventory):
        count_items(world, player, work.inventory)
    if len(work.mobs):
        list_nearest(world, player, EntityKind.MOB, work.mobs)
    if len(work.drops):
        list_nearest(world, player, EntityKind.ITEM, work.drops)
    if len(work.players):
        list_nearest(world, player, OTHER_PLAYERS, work.players)


@kernel
def _advance_next(work: Work) -> int:
    """Tick worlds from the queue until one is to be drawn, and return its index; -1 at the end."""
    while True:
        index = fetch_and_add(work.queue, 0, 1)
        if index >= len(work.worlds):
            return -1
        if work.ticks[index] == DONE:
            continue
        world = work.worlds[index]
        work.ticks[index] = run_ticks(world, work.ticks[index])
        if work.ticks[index] > 0:
            work.stalled = True
            continue
        work.ticks[index] = DONE
        if work.observing:
            for player in world.players:
                _observe(work, world, player)
            return index


@kernel
def advance_worlds(work: Work) -> None:
    while _advance_next(work) >= 0:
        pass


@inline
def _make_gray(colours: Array[u8], pixels: int) -> None:
    for pixel in range(pixels):  # in place, with the luma weights of ITU-R 601
        colours[pixel] = (
            77 * colours[3 * pixel] + 150 * colours[3 * pixel + 1] + 29 * colours[3 * pixel + 2] + 128
        ) >> 8


@kernel
def _push_frame(work: Work, colours: Array[u8], image: Array[u8]) -> None:
    """A pixel's channels run from the oldest frame to the newest."""
    pixels, channels = len(colours) // 3, 1 if work.gray else 3
    if work.gray:
        _make_gray(colours, pixels)
    pitch = channels * work.stack
    for at in range(pixels * pitch - channels):
        image[at] = image[at + channels]
    for frame in range(0 if work.fresh else work.stack - 1, work.stack):
        for channel in range(channels):
            for pixel in range(pixels):
                image[pixel * pitch + frame * channels + channel] = colours[pixel * channels + channel]


@kernel
def _draw_seat(work: Work, canvas: Canvas, world: WorldState, player: Player) -> None:
    viewpoint, seat, seats = Viewpoint(), seat_of(world, player), len(work.worlds) * len(world.players)
    viewpoint.fov, viewpoint.far = work.fov, work.far
    look_from(player, viewpoint)
    image = work.images[seat * (len(work.images) // seats) :]
    depths = work.depths[seat * (len(work.depths) // seats) :]
    labels = work.labels[seat * (len(work.labels) // seats) :]
    as_drawn = len(image) > 0 and not work.gray and work.stack == 1
    draw_frame(world, canvas, viewpoint, image if as_drawn else canvas.colours, depths, labels)
    if len(image) > 0 and not as_drawn:
        _push_frame(work, canvas.colours, image)


@kernel
def advance_and_draw_worlds(work: Work, canvas: Canvas) -> None:
    index = _advance_next(work)
    while index >= 0:
        for player in work.worlds[index].players:
            _draw_seat(work, canvas, work.worlds[index], player)
        index = _advance_next(work)
