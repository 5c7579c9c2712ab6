"""Runs compiled predicates, and pays for the progress of tasks."""

import math
from enum import IntEnum

from mattock.jit import Array, i32, inline, kernel
from mattock.mmo.engine.basics import distance_to
from mattock.mmo.engine.items import inventory_of
from mattock.mmo.engine.kinds import EventKind, ItemType, Slot
from mattock.mmo.engine.state import NOBODY, Being, Event, Goal, Realm, Term

ANY = 0
DEATH_REWARD = -1.0


class Op(IntEnum):
    """What a term computes from its `first`, `second` and `third` arguments."""

    # Of earlier terms, by their place in the predicate.
    CONSTANT = 0
    ADD = 1
    SUBTRACT = 2
    MULTIPLY = 3
    DIVIDE = 4
    LEAST = 5
    MOST = 6
    AT_LEAST = 7
    CHOOSE = 8  # the second if the first is not 0, or else the third
    TICK = 9
    # Sums over the members' events since the episode began: kind, object, least level.
    EVENTS = 10
    EVENT_COUNTS = 11
    EVENT_GOLD = 12
    KILLS = 13  # the object is 1 for players and -1 for NPCs
    # Sums over the members, from the last observation of those who have died.
    SEEING_TILE = 14  # material
    SEEING_BEING = 15  # the place of a list of ids among the members, and its length
    WITH_SPACE = 16  # free slots
    # Sums over the living members.
    LIVING = 17
    GOLD = 18
    LEVELS = 19  # skill
    EXPERIENCE = 20  # skill
    TRAVEL = 21
    OWNED = 22  # type, least level
    EQUIPPED = 23  # type, least level
    ARMED = 24  # style, least level
    # Others, of the living members.
    DISTANCE = 25  # of the nearest to a row and a column; infinite if none lives
    SPAN = 26  # 0 for rows or 1 for columns
    DEVIATION = 27  # likewise
    TICKS_HELD = 28  # of the tile at a row and a column; -1 if no member has seized it


class Payment(IntEnum):
    IN_PYTHON = 0
    FOR_CHANGE = 1
    EVERY_TICK = 2
    FOR_HOLDING = 3


@inline
def _being_with(realm: Realm, identity: int) -> Being:
    if identity < 0:
        for slot in realm.npcs[: realm.npc_count]:
            if realm.beings[slot].profile.id == identity:
                return realm.beings[slot]
    return realm.beings[identity if 0 < identity <= realm.rules.players else NOBODY]


@inline
def _worth(term: Term, event: Event) -> int:
    if event.kind != term.first or event.level < term.third:
        return 0
    if term.op == Op.KILLS:
        return int(event.kind == EventKind.PLAYER_KILL and event.target * term.second > 0)
    if term.second != ANY and event.object != term.second:
        return 0
    return event.count if term.op == Op.EVENT_COUNTS else event.gold if term.op == Op.EVENT_GOLD else 1


@kernel
def _add_new_events(realm: Realm, term: Term, members: Array[i32]) -> float:
    total = term.value
    for identity in members:
        being = _being_with(realm, identity)
        place = being.last_event
        while being.profile.id != 0 and place >= term.next_event:
            total += _worth(term, realm.events[place])
            place = realm.events[place].previous
    term.next_event = realm.event_count
    return total


@kernel
def _last_saw(realm: Realm, term: Term, player: Being, ids: Array[i32]) -> bool:
    sight, rules = player.sight, realm.rules
    if term.op == Op.WITH_SPACE:
        return rules.capacity - sight.items >= term.first
    if term.op == Op.SEEING_BEING:
        first_seen = player.profile.id * realm.format.beings
        for slot in realm.seen[first_seen : first_seen + sight.beings]:
            for identity in ids[min(max(term.first, 0), len(ids)) : term.first + term.second]:
                if realm.beings[slot].profile.id == identity:
                    return True
        return False
    if player.present:
        here, materials = player.profile, 0
        for row in range(here.row - rules.vision, here.row + rules.vision + 1):
            middle = row * rules.size + here.col
            for material in realm.tiles[middle - rules.vision : middle + rules.vision + 1]:
                materials |= 1 << material
        sight.materials = materials
    return sight.materials >> term.first & 1 == 1


@inline
def _is_armed(realm: Realm, being: Being, style: int, level: int) -> bool:
    for item_id in being.worn:
        if item_id == 0 or realm.items[item_id].label.level < level:
            return False
    has_weapon = realm.items[being.worn[Slot.HELD]].label.type_id == ItemType.SPEAR + style
    return has_weapon and realm.items[being.worn[Slot.AMMUNITION]].label.type_id == ItemType.WHETSTONE + style


@kernel
def _share_of(realm: Realm, term: Term, being: Being) -> int:
    profile, total = being.profile, 0
    if term.op == Op.LIVING:
        return 1
    if term.op == Op.GOLD:
        return profile.gold
    if term.op == Op.LEVELS:
        return profile.skills[term.first & 7].level
    if term.op == Op.EXPERIENCE:
        return profile.skills[term.first & 7].exp
    if term.op == Op.TRAVEL:
        return distance_to(profile, being.history.spawn_row, being.history.spawn_col)
    if term.op == Op.ARMED:
        return int(_is_armed(realm, being, term.first, term.second))
    for item_id in inventory_of(realm, being):
        item = realm.items[item_id].label
        if item.type_id == term.first and item.level >= term.second:
            total += item.quantity if term.op == Op.OWNED else item.equipped
    return total


@kernel
def _describe_places(realm: Realm, term: Term, members: Array[i32]) -> float:
    least, most, total, squares, count = math.inf, -math.inf, 0.0, 0.0, 0
    for identity in members:
        being = _being_with(realm, identity)
        if being.present:
            value = float(being.profile.col if term.first else being.profile.row)
            if term.op == Op.DISTANCE:
                value = float(distance_to(being.profile, term.first, term.second))
            least, most, count = min(least, value), max(most, value), count + 1
            total, squares = total + value, squares + value * value
    if term.op == Op.DISTANCE:
        return least
    if count == 0:
        return 0.0
    return most - least if term.op == Op.SPAN else math.sqrt(count * squares - total * total) / count


@inline
def _ticks_held(realm: Realm, term: Term, members: Array[i32]) -> int:
    for claim in realm.claims[: realm.claim_count]:
        if claim.row == term.first and claim.col == term.second and claim.holder != NOBODY:
            for identity in members:
                if identity == claim.holder:
                    return realm.tick - claim.since
    return -1


@kernel
def measure(realm: Realm, term: Term, ids: Array[i32]) -> float:
    """The value of a term that is about some beings."""
    members, total = ids[term.first_member : term.first_member + term.member_count], 0
    if term.op <= Op.KILLS:
        return _add_new_events(realm, term, members)
    if term.op == Op.TICKS_HELD:
        return _ticks_held(realm, term, members)
    if term.op >= Op.DISTANCE:
        return _describe_places(realm, term, members)
    for identity in members:
        being = _being_with(realm, identity)
        if term.op <= Op.WITH_SPACE:
            total += int(being.profile.id > 0 and _last_saw(realm, term, being, ids))
        elif being.present:
            total += _share_of(realm, term, being)
    return total


@inline
def _calculate(term: Term, terms: Array[Term]) -> float:
    first, second = terms[term.first].value, terms[term.second].value
    if term.op == Op.ADD:
        return first + second
    if term.op == Op.SUBTRACT:
        return first - second
    if term.op == Op.MULTIPLY:
        return first * second
    if term.op == Op.DIVIDE:
        return first / second
    if term.op == Op.LEAST:
        return min(first, second)
    if term.op == Op.MOST:
        return max(first, second)
    if term.op == Op.AT_LEAST:
        return 1.0 if first >= second else 0.0
    return second if first != 0 else terms[term.third].value


@kernel
def _evaluate(realm: Realm, terms: Array[Term]) -> float:
    for term in terms:
        if term.op > Op.TICK:
            term.value = measure(realm, term, realm.members)
        elif term.op == Op.TICK:
            term.value = realm.tick
        elif term.op != Op.CONSTANT:
            term.value = _calculate(term, terms)
    result = terms[len(terms) - 1].value
    return min(result, 1.0) if result > 0 else 0.0


@kernel
def advance_goal(goal: Goal, payment: int, value: float, tick: int) -> float:
    """Take a predicate's new value, and return the reward before its multiplier."""
    before = goal.progress
    if payment == Payment.FOR_HOLDING:
        goal.held = goal.held + 1 if value >= 1 else 0
        value = goal.held / goal.hold
    goal.progress = value
    if value >= 1 and not goal.completed:
        goal.completed, goal.completed_at = True, tick
    if payment == Payment.EVERY_TICK:
        return value
    return 1.0 if payment == Payment.FOR_HOLDING and value >= 1 else value - before


@kernel
def record_reward(goal: Goal, reward: float, tick: int) -> None:
    goal.reward, goal.judged, goal.judged_at = reward * goal.multiplier, True, tick
    goal.max_progress = max(goal.max_progress, goal.progress)
    goal.gains += int(goal.reward > 0)
    goal.losses += int(goal.reward < 0)


@kernel
def judge(realm: Realm) -> None:
    """A task is judged while an assignee lives, and once more as the last one dies."""
    rewards = realm.output.rewards
    for index in range(len(rewards)):
        rewards[index] = 0.0
    for goal in realm.goals:
        assignees = realm.members[goal.first_assignee : goal.first_assignee + goal.assignee_count]
        matters = False
        for slot in assignees:
            matters |= realm.beings[slot].present or realm.beings[slot].just_died
        if not matters or goal.payment == Payment.IN_PYTHON:
            continue
        reward = 0.0
        if not goal.completed or goal.payment == Payment.EVERY_TICK:
            value = _evaluate(realm, realm.terms[goal.first_term : goal.first_term + goal.term_count])
            reward = advance_goal(goal, goal.payment, value, realm.tick)
        record_reward(goal, reward, realm.tick)
        for slot in assignees:
            if realm.beings[slot].present or realm.beings[slot].just_died:
                rewards[slot - 1] += goal.reward
    for index in range(len(rewards) if realm.punishes_death else 0):
        if realm.beings[index + 1].just_died:
            rewards[index] = DEATH_REWARD
