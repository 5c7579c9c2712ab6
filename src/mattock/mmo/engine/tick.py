"""One tick of one realm: the list of systems."""

from mattock.jit import Array, i16, inline, kernel
from mattock.mmo.engine.basics import is_alive, shuffle
from mattock.mmo.engine.combat import attack
from mattock.mmo.engine.dealings import (
    buy_item,
    discard_item,
    expire_listings,
    give_gold,
    give_item,
    sell_item,
    use_item,
)
from mattock.mmo.engine.items import inventory_of
from mattock.mmo.engine.kinds import Direction, Skill
from mattock.mmo.engine.land import regrow, settle_claims, thicken_fog, walk
from mattock.mmo.engine.npcs import decide
from mattock.mmo.engine.population import remove_dead_npcs, remove_dead_players
from mattock.mmo.engine.state import Being, Intent, Realm, Request
from mattock.mmo.engine.survival import age, live


@inline
def _pick(observed: Array[i16], index: int) -> int:
    return observed[index] if 0 <= index < len(observed) else 0


@kernel
def _understand(realm: Realm, player: Being, request: Request) -> None:
    """A verb is dropped if an argument is negative or names an empty row. A fixed one stops at its last."""
    player.intent = Intent()
    intent, rules = player.intent, realm.rules
    first_seen = player.profile.id * realm.format.beings
    seen, inventory = realm.seen[first_seen : first_seen + player.sight.beings], inventory_of(realm, player)
    intent.moves, intent.direction = request.direction >= 0, min(request.direction, Direction.STAY.value)
    if rules.systems.combat and request.attack_style >= 0:
        intent.victim, intent.style = (
            _pick(seen, request.attack_target),
            min(request.attack_style, Skill.MAGE.value),
        )
    if rules.systems.item:
        intent.use, intent.destroy = (
            _pick(inventory, request.use_item),
            _pick(inventory, request.destroy_item),
        )
        intent.gift, intent.gift_to = _pick(inventory, request.give_item), _pick(seen, request.give_target)
    if rules.systems.exchange:
        intent.buy = _pick(realm.market.items[: realm.market.count], request.buy_item)
        if request.gold_amount >= 0:
            intent.gold, intent.gold_to = (
                min(request.gold_amount + 1, rules.prices),
                _pick(seen, request.gold_target),
            )
        if request.sell_price >= 0:
            intent.sell, intent.price = (
                _pick(inventory, request.sell_item),
                min(request.sell_price + 1, rules.prices),
            )
    if rules.systems.communication and request.token >= 0:
        intent.message = min(request.token + 1, rules.tokens)


@kernel
def _deal(realm: Realm, actors: Array[i16]) -> None:
    beings, buyers = realm.beings, 0
    for slot in actors:
        player = beings[slot]
        if player.intent.use and is_alive(player):
            use_item(realm, player, player.intent.use)
        if player.intent.buy:
            realm.queue[buyers] = slot
            buyers += 1
    shuffle(realm.generator, realm.queue[:buyers])
    for slot in realm.queue[:buyers]:
        if is_alive(beings[slot]):
            buy_item(realm, beings[slot], beings[slot].intent.buy)
    for slot in actors:
        player, intent = beings[slot], beings[slot].intent
        if intent.gift and intent.gift_to and is_alive(player):
            give_item(realm, player, intent.gift, beings[intent.gift_to])
        if intent.gold_to and is_alive(player):
            give_gold(realm, player, intent.gold, beings[intent.gold_to])
    for slot in actors:
        if beings[slot].intent.destroy and is_alive(beings[slot]):
            discard_item(realm, beings[slot], beings[slot].intent.destroy)


@kernel
def _fight(realm: Realm, actors: Array[i16]) -> None:
    for slot in actors:
        intent = realm.beings[slot].intent
        if intent.victim and is_alive(realm.beings[slot]):
            attack(realm, slot, intent.style, realm.beings[intent.victim])


@kernel
def _move(realm: Realm, actors: Array[i16]) -> None:
    for slot in actors:
        being = realm.beings[slot]
        if being.intent.moves and is_alive(being):
            walk(realm, being, being.intent.direction)


@kernel
def _announce(realm: Realm, actors: Array[i16]) -> None:
    for slot in actors:
        player, intent = realm.beings[slot], realm.beings[slot].intent
        if intent.sell and is_alive(player):
            sell_item(realm, player, intent.sell, intent.price)
        if intent.message and is_alive(player):
            player.profile.message = intent.message


@kernel
def run_tick(realm: Realm) -> None:
    realm.first_new_event, realm.deaths = realm.event_count, 0
    acting = 0
    for slot in realm.turns[: realm.turn_count]:
        if realm.beings[slot].present:
            _understand(realm, realm.beings[slot], realm.requests[slot - 1])
            realm.turns[acting] = slot
            acting += 1
    realm.turn_count = acting
    players, npcs = realm.turns[:acting], realm.npcs[: realm.npc_count]

    for slot in npcs:
        decide(realm, realm.beings[slot])
    for player in realm.beings[1 : realm.rules.players + 1]:
        player.just_died = False
        if player.present:
            live(realm, player)
    for slot in npcs:
        npc = realm.beings[slot]
        age(realm, npc)
        npc.profile.health = min(npc.profile.health + 1, realm.rules.full_health)

    _deal(realm, players)
    _fight(realm, players)
    _fight(realm, npcs)
    _move(realm, players)
    _move(realm, npcs)
    _announce(realm, players)
    remove_dead_players(realm)
    remove_dead_npcs(realm)

    realm.tick += 1
    regrow(realm)
    settle_claims(realm)
    thicken_fog(realm)
    expire_listings(realm)
