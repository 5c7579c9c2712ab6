"""Where the death fog will be, worked out from the config."""

from mattock.jit import inline
from mattock.mmo.engine.state import Rules
from mattock.mmo.scripted.mind import radius_of

_TICKS_PER_RING = 6.0  # with detours and meals
_TICKS_IN_HAND = 100  # the way round a chain of lakes can be this long


@inline
def _clear_radius(rules: Rules, tick: int) -> float:
    return rules.center / 2 - (tick - rules.fog_onset) * rules.fog_speed


@inline
def fog_damage(rules: Rules, row: int, col: int, tick: int) -> int:
    if not rules.has_fog or tick < rules.fog_onset or radius_of(rules, row, col) <= rules.safe_radius:
        return 0
    return max(int(radius_of(rules, row, col) + 1.5 - _clear_radius(rules, tick)), 0)


@inline
def last_radius(rules: Rules) -> int:
    """Of what is still clear when the episode ends."""
    return max(int(_clear_radius(rules, rules.horizon)) - 1, rules.safe_radius)


@inline
def prudent_radius(rules: Rules, tick: int) -> int:
    """The farthest from the centre that one can be, and still keep ahead of a fog that is faster."""
    last = last_radius(rules)
    if not rules.has_fog or rules.fog_speed == 0 or last >= rules.center // 2:
        return rules.center
    arrival = rules.fog_onset + (rules.center / 2 - last) / rules.fog_speed
    in_time = last + (arrival - tick - _TICKS_IN_HAND) / _TICKS_PER_RING
    return max(int(min(in_time, _clear_radius(rules, tick + _TICKS_IN_HAND) - 2)), last)
