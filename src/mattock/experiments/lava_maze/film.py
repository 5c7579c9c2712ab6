"""Shows a maze in its world, and films the learned route."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mattock.envs.scenarios.mazes import middle_of
from mattock.experiments.lava_maze.lesson import Lesson, Route
from mattock.experiments.lava_maze.value_map import ValueMap, describe_inventory
from mattock.experiments.movies import write_movie
from mattock.experiments.panels import GAP, GOLD, SHADE, WHITE, badge
from mattock.mazes import Maze
from mattock.world import Camera, World

FPS, VIEW = 20, (720, 484)
_FRAMES_A_MOVE, _LONGEST_SECONDS = 4, 30
_PITCH, _FOV = 58.0, 40.0


class Moment(NamedTuple):
    world: World
    place: tuple[float, float]  # row and column
    stage: int
    score: float


def overview(world: World, maze: Maze) -> Image.Image:
    """All of the maze, from high in the south."""
    x, y, z = middle_of((maze.height / 2 - 0.1, maze.width / 2 - 0.5))
    extent = max(maze.height + 0.7, maze.width * 0.75 + 0.7, maze.height * 0.85 + 2.5)
    distance, pitch = extent / 2 / math.tan(math.radians(_FOV / 2)), math.radians(_PITCH)
    camera = Camera((x, y + distance * math.sin(pitch), z + distance * math.cos(pitch)), 180, _PITCH, _FOV)
    return Image.fromarray(world.render(VIEW, camera=camera, view_distance=128))


def walk(lesson: Lesson, route: Route) -> Iterator[Moment]:
    """Plays the route, a moment for each frame. Between two moves the player is slid along, for the eye."""
    frames = min(_FRAMES_A_MOVE, math.ceil(FPS * _LONGEST_SECONDS / len(route.states)))
    with lesson.new_env() as env:
        score = env.reset(seed=0)[1]["score"]
        world, player = env.world, env.world.players[0]
        for action, (here, there) in zip(route.actions, itertools.pairwise(route.states), strict=False):
            south, east = np.subtract(there.cell, here.cell)
            yaw = math.degrees(math.atan2(-east, south))
            for share in np.arange(frames) / frames:
                place = here.cell[0] + share * south, here.cell[1] + share * east
                player.teleport(middle_of(place), yaw, pitch=0)
                yield Moment(world, place, here.stage, score)
            player.teleport(middle_of(here.cell))
            score = env.step(action)[4]["score"]
        last = route.states[-1]
        player.teleport(middle_of(last.cell), yaw=0)
        yield from itertools.repeat(Moment(world, last.cell, last.stage, score), FPS)


def film_route(lesson: Lesson, route: Route, path: Path) -> None:
    chart = ValueMap(lesson, VIEW[1])

    def compose(moment: Moment) -> Image.Image:
        frame = Image.new("RGB", (VIEW[0] + GAP + VIEW[1], VIEW[1]), SHADE)
        frame.paste(overview(moment.world, lesson.puzzle.maze))
        values = chart.draw(moment.stage, walker=moment.place)
        frame.paste(values, (frame.width - (VIEW[1] + values.width) // 2, (VIEW[1] - values.height) // 2))
        held, score = (
            badge(describe_inventory(lesson, moment.stage), 16, WHITE),
            badge(f"Return  {moment.score:g}", 16, GOLD),
        )
        frame.paste(held, (10, 10), held)
        frame.paste(score, (VIEW[0] - 10 - score.width, 10), score)
        return frame

    write_movie(map(compose, walk(lesson, route)), path, FPS)
