"""A plan: a tree in which each step's children give it what it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mattock.agents.declarative.knowledge import Way

_ACTS = "pick up", "mine", "hunt", "grow", "craft", "smelt"


@dataclass(eq=False)
class Step:
    verb: str  # one of _ACTS; "have" for what is at hand; "reuse" for what an earlier step leaves
    item: str
    count: int
    reason: str
    way: Way | None = None
    children: list["Step"] = field(default_factory=list)
    batches: int = 0
    is_search: bool = False  # its source has yet to be found
    height: int | None = None  # at which to dig for it
    fuel: str | None = None
    furnaces: int = 1

    @property
    def is_ready(self) -> bool:
        return self.verb in _ACTS and all(child.verb == "have" for child in self.children)

    @property
    def is_outdoors(self) -> bool:
        return self.verb == "grow" or bool(self.way and self.way.habitat and not self.way.habitat.heights)

    def all(self) -> Iterator["Step"]:
        """Each after its children."""
        for child in self.children:
            yield from child.all()
        yield self

    def __str__(self) -> str:
        source = self.way.source if self.way else ""
        text = f"{self.verb} {self.count} {self.item}" + f" from {source}" * (source not in ("", self.item))
        if self.is_search:
            text += ", to be found" + (" outdoors" if self.height is None else f" at height {self.height}")
        return f"{text}: {self.reason}"


@dataclass(frozen=True)
class Plan:
    roots: list[Step]

    @property
    def steps(self) -> list[Step]:
        """Those that do something, in an order in which they can be done."""
        return [step for root in self.roots for step in root.all() if step.verb in _ACTS]

    def next_step(self, is_outdoors: bool) -> Step | None:
        """What lies about comes first, and then what grows outdoors, since the way back up is long."""
        steps = self.steps
        ready = [step for step in steps if step.is_ready]
        lying = [step for step in ready if step.verb == "pick up"]
        outdoors = [step for step in ready if is_outdoors and step.is_outdoors and step.verb != "grow"]
        steps.sort(
            key=lambda step: not step.is_ready or step.verb == "grow"
        )  # a field keeps it there for days
        return next(iter(lying + sorted(outdoors, key=lambda step: step.is_search) + steps), None)

    def lines(self, current: Step | None = None) -> list[str]:
        """The tree as text, with an arrow at the current step."""

        def draw(step: Step, depth: int) -> Iterator[str]:
            mark = "→" if step is current else "✓" if step.verb == "have" else "·"
            if step.verb != "reuse":
                yield f"{'  ' * depth}{mark} {step}"
            for child in step.children:
                yield from draw(child, depth + 1)

        return [line for root in self.roots for line in draw(root, 0)]


def around_current(lines: Sequence[str], rows: int) -> Sequence[str]:
    """So many rows of a goal tree, with the current step among them."""
    current = next((row for row, line in enumerate(lines) if line.lstrip()[0] in "→!"), 0)
    first = min(max(current + 3 - rows, 0), current)
    return lines[first : first + rows]
