"""Verbs, their arguments and their fixed values, as classes. Their names and indices do as well."""

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from mattock.mmo.core.config import Config

__all__ = [
    "Action",
    "Attack",
    "Buy",
    "Comm",
    "Destroy",
    "Direction",
    "East",
    "Give",
    "GiveGold",
    "InventoryItem",
    "Mage",
    "MarketItem",
    "Melee",
    "Move",
    "North",
    "Price",
    "Range",
    "Sell",
    "South",
    "Stay",
    "Style",
    "Target",
    "Token",
    "Use",
    "West",
]


class Value:
    position: ClassVar[int]  # its index in the action space


class North(Value):
    position, delta = 0, (-1, 0)


class South(Value):
    position, delta = 1, (1, 0)


class East(Value):
    position, delta = 2, (0, 1)


class West(Value):
    position, delta = 3, (0, -1)


class Stay(Value):
    position, delta = 4, (0, 0)


class Melee(Value):
    position = 0


class Range(Value):
    position = 1


class Mage(Value):
    position = 2


def _numbers(count: int) -> list[type[Value]]:
    return [
        type(f"Discrete_{place + 1}", (Value,), {"position": place, "val": place + 1})
        for place in range(count)
    ]


class Argument:
    edges: ClassVar[list[type[Value]]] = []
    size_key: ClassVar[str] = ""
    has_no_op: ClassVar[bool] = False

    @classmethod
    def N(cls, config: "Config") -> int:
        """How many choices there are."""
        no_op = cls.has_no_op and config.PROVIDE_NOOP_ACTION_TARGET
        return int(getattr(config, cls.size_key) + no_op) if cls.size_key else len(cls.edges)


class Direction(Argument):
    edges = [North, South, East, West, Stay]


class Style(Argument):
    edges = [Melee, Range, Mage]


class Target(Argument):
    size_key, has_no_op = "PLAYER_N_OBS", True


class InventoryItem(Argument):
    size_key, has_no_op = "INVENTORY_N_OBS", True


class MarketItem(Argument):
    size_key, has_no_op = "MARKET_N_OBS", True


class Token(Argument):
    size_key, edges = "COMMUNICATION_NUM_TOKENS", _numbers(127)


class Price(Argument):
    size_key, edges = "PRICE_N_OBS", _numbers(99)

    @staticmethod
    def index(price: int) -> int:
        """The index that asks this price, or the nearest that there is."""
        return max(int(price), 1) - 1


class Verb:
    edges: ClassVar[list[type[Argument]]]
    priority: ClassVar[int]  # the lowest goes first
    system: ClassVar[str] = ""

    @classmethod
    def enabled(cls, config: "Config") -> bool:
        return not cls.system or bool(getattr(config, f"{cls.system}_SYSTEM_ENABLED"))


class Attack(Verb):
    edges, priority, system = [Style, Target], 50, "COMBAT"


class Buy(Verb):
    edges, priority, system = [MarketItem], 20, "EXCHANGE"


class Comm(Verb):
    edges, priority, system = [Token], 99, "COMMUNICATION"


class Destroy(Verb):
    edges, priority, system = [InventoryItem], 40, "ITEM"


class Give(Verb):
    edges, priority, system = [InventoryItem, Target], 30, "ITEM"


class GiveGold(Verb):
    edges, priority, system = [Price, Target], 30, "EXCHANGE"


class Move(Verb):
    edges, priority = [Direction], 60


class Sell(Verb):
    edges, priority, system = [InventoryItem, Price], 70, "EXCHANGE"


class Use(Verb):
    edges, priority, system = [InventoryItem], 10, "ITEM"


VERBS: tuple[type[Verb], ...] = (Attack, Buy, Comm, Destroy, Give, GiveGold, Move, Sell, Use)


class Action:
    @staticmethod
    def edges(config: "Config") -> list[Any]:
        """The verbs of the systems that are on."""
        return [verb for verb in VERBS if verb.enabled(config)]
