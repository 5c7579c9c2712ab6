"""The named columns of the tables in observations."""

from collections import namedtuple
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from numpy.typing import NDArray


class Table:
    """`State.attr_name_to_col` finds a column, and `parse_array` names the values of a row."""

    def __init__(self, name: str, columns: Sequence[str]) -> None:
        places = {column: place for place, column in enumerate(columns)}
        self.State = SimpleNamespace(attr_name_to_col=places, num_attributes=len(columns))
        self._row: Any = namedtuple(name, columns)  # type: ignore[misc]

    def parse_array(self, row: NDArray[Any]) -> Any:
        return self._row._make(row.tolist())
