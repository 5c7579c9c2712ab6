"""Experience and levels."""

from mattock.jit import kernel
from mattock.mmo.engine.basics import log_event
from mattock.mmo.engine.kinds import EventKind
from mattock.mmo.engine.state import LARGEST, Being, Realm, Rules


@kernel
def level_at(rules: Rules, exp: int) -> int:
    level = 0
    while level < rules.top_level and exp >= rules.exp_for_level[level]:
        level += 1
    return level


@kernel
def practise(realm: Realm, player: Being, skill: int) -> None:
    if not realm.rules.systems.progression:
        return
    ability = player.profile.skills[skill]
    ability.exp = min(ability.exp + realm.rules.exp_gain[skill], LARGEST)
    level = level_at(realm.rules, ability.exp)
    if level > ability.level:
        ability.level = level
        event = log_event(realm, player, EventKind.LEVEL_UP)
        event.object, event.level = skill + 1, level
