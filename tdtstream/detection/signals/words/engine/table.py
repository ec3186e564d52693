"""An open-addressing hash table in one structured array, whose `key` is 0 in an empty row.

The low 32 bits of a key are a hash already. Rows are never deleted: owners rebuild the table from
the rows to keep.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel, prefetch

Rows = NDArray[np.void]

_MIN_ROWS = 64
_GROWTH = 1.4


@inlined
def find(table: Rows, key: int) -> int:
    """The row that holds `key`, or else the empty one where it belongs."""
    row = _home(table, key)
    while table[row]["key"] != key and table[row]["key"] != 0:
        row += np.uint64(1)
        if row == np.uint64(len(table)):
            row = np.uint64(0)
    return int(row)


@inlined
def _home(table: Rows, key: int) -> Any:
    """The unsigned row where a search begins. Scaling the hash lets a table have any size."""
    return (np.uint64(key & 0xFFFFFFFF) * np.uint64(len(table))) >> np.uint64(32)


@inlined
def expect(table: Rows, key: int) -> None:
    """Start to fetch the row of `key`. A large table is far from the processor's cache."""
    prefetch(table, np.int64(_home(table, key)))


@inlined
def claim(table: Rows, key: int) -> tuple[int, bool]:
    """The row of `key`, and whether it had to be made. The table must not be crowded."""
    row = find(table, key)
    is_new = table[row]["key"] == 0
    table[row]["key"] = key
    return row, is_new


@kernel
def build(rows: Rows, room: int, load: float) -> tuple[Rows, int]:
    """A table of the rows that have a key, and how many it holds.

    With `room` more rows, the share `load` of it will be in use.
    """
    used = 0
    for i in range(len(rows)):
        used += rows[i]["key"] != 0
    table = np.zeros(_MIN_ROWS + int((used + room) / load), rows.dtype)
    for i in range(len(rows)):
        if rows[i]["key"] != 0:
            table[find(table, rows[i]["key"])] = rows[i]
    return table, used


@inlined
def is_crowded(table: Rows, used: int, load: float) -> bool:
    """Whether a table that was built for `load` has grown enough to be built again."""
    return used > _GROWTH * load * len(table)
