"""What an explorer has done so far. It is all that a run needs, beside its world, to go on."""

import msgspec


class Task(msgspec.Struct):
    """Unless the verb is "other", the game's own state can say whether it was done."""

    task: str
    verb: str
    name: str = ""
    count: int = 1


class Job(msgspec.Struct):
    """A task that has tries left."""

    task: Task
    lacking: int
    tries: int = 0
    code: str = ""
    feedback: str = ""


class Outcome(msgspec.Struct):
    """Of one iteration: one program, or one proposal."""

    task: str
    success: bool
    note: str = ""
    will_retry: bool = False
    critic_said: bool | None = None  # if it differs from `success`, the game overruled it
    learned: list[str] = []
    reused: list[str] = []
    items: int = 0  # these three are totals so far
    ticks: int = 0
    tokens: int = 0


class Progress(msgspec.Struct):
    iterations: list[Outcome] = []
    first_held: dict[str, int] = {}  # the tick for each item
    job: Job | None = None

    def tasks(self, success: bool, most: int = 12) -> str:
        """The latest that were completed, or given up."""
        names = (each.task for each in self.iterations if each.success == success and not each.will_retry)
        return "; ".join(list(dict.fromkeys(names))[-most:]) or "none"
