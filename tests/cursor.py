"""Works the screens as MineStudio's crafting scripts do: with actions alone, and by dead reckoning.

The positions are theirs, for a frame of 640×360.
"""

DEGREES_PER_PIXEL = 360 / 2400
RESULT = {"inventory": (394, 133), "crafting_table": (364, 140), "furnace": (356, 139)}
RAW, FUEL = (295, 125), (295, 150)
HEAD, CHEST, LEGS, FEET = ((248, 113 + 18 * row) for row in range(4))
OFFHAND, OUTSIDE = (317, 167), (100, 180)


def bag(slot):
    return 248 + 18 * (slot % 9), 189 + 18 * (slot // 9 - 1) if slot >= 9 else 247


def small_grid(row, column):
    return 338 + 18 * column, 123 + 18 * row


def table_grid(row, column):
    return 270 + 18 * column, 122 + 18 * row


def chest(slot):
    return 248 + 18 * (slot % 9), 122 + 18 * (slot // 9)


class Cursor:
    """`step` takes an action with MineRL's keys. What it returns is gathered in `results`."""

    def __init__(self, step):
        self._step, self.at, self.results = step, (320, 180), []

    def act(self, action):
        self.results.append(self._step(action))

    def press(self, *keys):
        self.act(dict.fromkeys(keys, 1))
        self.act({})

    def open(self, key="inventory"):
        self.press(key)
        self.at = 320, 180

    def move_to(self, point):
        """At most 10 degrees a step, as an agent can."""
        right, down = ((there - here) * DEGREES_PER_PIXEL for there, here in zip(point, self.at, strict=True))
        steps = int(max(abs(right), abs(down)) // 10) + 1
        for _ in range(steps):
            self.act({"camera": [down / steps, right / steps]})
        self.at = point

    def click(self, point, *keys):
        """By default with the left button."""
        self.move_to(point)
        self.press(*keys or ["attack"])

    def drag(self, source, target):
        self.click(source)
        self.click(target)

    def deal(self, source, targets):
        """One item to each target, and the rest back."""
        self.click(source)
        for target in targets:
            self.click(target, "use")
        self.click(source)
