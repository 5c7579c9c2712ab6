"""Walking to a place with only the "blocks" and "state" observations to go by."""

import heapq
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.agents.bodies import Body
from mattock.content import Content

Column = tuple[int, int]  # x and z
Point = tuple[float, float]

_SAFE_DROP, _HEADROOM = 3, 2
_SWIMMING_COST, _CLIMBING_COST = 1.0, 0.5  # on top of the distance
_GREED = 1.5  # how dear the land ahead is taken to be, beside level ground
_LOOKAHEAD = 7  # columns of the route that it tries to cut across
_SHOULDER = 0.25
_SIDES = [(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]


class Footing(NamedTuple):
    height: int
    ceiling: int
    wet: bool


Chart = dict[Column, Footing | None]  # None where there is nowhere to stand


class Surveyor:
    """Turns the blocks around a player into a chart of where one can stand."""

    def __init__(self, content: Content) -> None:
        rules = content.rules.blocks.array
        self._is_solid, self._is_water, self._is_harmful = (
            np.bincount(rules["block"], of_states) > 0
            for of_states in (
                rules["collision"]["stop"] > rules["collision"]["start"],
                (rules["fluid"] > 0) & (rules["contact_damage"] == 0) & ~content.state_mask("lava"),
                (rules["contact_damage"] > 0) | content.state_mask("lava"),
            )
        )

    def chart(self, blocks: NDArray[np.uint16], body: Body, middle: Column = (0, 0)) -> Chart:
        """Where a column has several floors, the one nearest to the player's level counts."""
        solid, water, harmful = self._is_solid[blocks], self._is_water[blocks], self._is_harmful[blocks]
        free = ~(solid | water | harmful)
        can_stand = ((solid | water) & ~harmful)[:-2] & free[1:-1] & free[2:]
        levels = np.arange(len(blocks))[:, None, None] - len(blocks) // 2
        floor = np.where(can_stand, abs(levels[1:-1] - 0.1), np.inf).argmin(axis=0)[None]
        heights = levels[1:-1].ravel()[floor[0]]
        ceilings = np.where(solid & (levels > heights), levels, 2 * len(blocks)).min(axis=0)
        wet = np.take_along_axis(water, floor, axis=0)[0]
        span = range(-(blocks.shape[1] // 2), blocks.shape[1] // 2 + 1)
        columns = [(middle[0] + x, middle[1] + z) for z in span for x in span]
        layers = can_stand.any(axis=0), heights + body.level, ceilings + body.level, wet
        rows = zip(columns, *(layer.ravel().tolist() for layer in layers), strict=True)
        return {column: Footing(*footing) if found else None for column, found, *footing in rows}


def next_waypoint(chart: Chart, start: Point, goal: Point, near_enough: float) -> Point | None:
    """The furthest point of the best route to which one can walk straight; None if there is no route."""
    route = _find_route(chart, _column(start), goal, near_enough)
    if route is None:
        return None
    points = [(x + 0.5, z + 0.5) for x, z in route[1 : _LOOKAHEAD + 1]]
    if len(route) <= _LOOKAHEAD + 1 and math.dist(start, goal) < _LOOKAHEAD:
        points.append(goal)
    clear = (point for point in reversed(points) if _is_clear(chart, start, point))
    return next(clear, points[0] if points else goal)


def must_jump(chart: Chart, start: Point, body: Body) -> bool:
    """To stay afloat, or for a step up ahead."""
    sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
    ahead = (
        chart.get(_column((start[0] - far * sine + side * cosine, start[1] + far * cosine + side * sine)))
        for far in (0.5, 1.1)
        for side in (-0.35, 0.35)
    )
    return body.in_fluid or any(footing and footing.height == body.level + 1 for footing in ahead)


def _column(point: Point) -> Column:
    return math.floor(point[0]), math.floor(point[1])


def _can_step(here: Footing | None, there: Footing | None) -> bool:
    if there is None or here is None:  # on the edge of a block, one stands over a column with no floor
        return there is not None
    has_headroom = min(here.ceiling, there.ceiling) - max(here.height, there.height) >= _HEADROOM
    return has_headroom and -_SAFE_DROP <= there.height - here.height <= (0 if here.wet else 1)


def _find_route(chart: Chart, start: Column, goal: Point, near_enough: float) -> list[Column] | None:
    """A* to the goal, or to the most promising edge of the chart."""
    target, visited = (goal[0] - 0.5, goal[1] - 0.5), set()
    frontier = [(0.0, 0.0, [start])]
    while frontier:
        _, cost, route = heapq.heappop(frontier)
        x, z = column = route[-1]
        if column in visited:
            continue
        visited.add(column)
        if math.dist(column, target) <= near_enough or any((x + a, z + b) not in chart for a, b in _SIDES):
            return route
        here = chart[column]
        for a, b in _SIDES:
            there, corners = chart[x + a, z + b], (chart[x + a, z], chart[x, z + b]) if a and b else ()
            if (
                there
                and _can_step(here, there)
                and all(_can_step(here, c) and _can_step(c, there) for c in corners)
            ):
                climbs = here is not None and there.height > here.height
                total = cost + math.hypot(a, b) + _SWIMMING_COST * there.wet + _CLIMBING_COST * climbs
                estimate = _GREED * math.dist((x + a, z + b), target)
                heapq.heappush(frontier, (total + estimate, total, [*route, (x + a, z + b)]))
    return None


def _is_clear(chart: Chart, start: Point, end: Point) -> bool:
    x, z = end[0] - start[0], end[1] - start[1]
    length = max(math.hypot(x, z), 0.01)
    samples = math.ceil(4 * length)
    for side in -_SHOULDER / length, _SHOULDER / length:
        line = [
            _column((start[0] + x * at / samples + side * z, start[1] + z * at / samples - side * x))
            for at in range(samples + 1)
        ]
        steps = itertools.pairwise([_column(start), *line])
        if not all(here == there or _can_step(chart.get(here), chart.get(there)) for here, there in steps):
            return False
    return True
