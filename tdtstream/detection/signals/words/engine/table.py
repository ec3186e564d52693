"""An open-addressing hash table in one structured array, whose `key` is 0 in an empty row.

Keys are hashes already. Rows are never deleted: owners rebuild the table from the rows to keep.
"""

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel, prefetch

Rows = NDArray[np.void]

_MIN_ROWS = 64


@inlined
def find(table: Rows, key: int) -> int:
    """The row that holds `key`, or else the empty one where it belongs."""
    mask = len(table) - 1
    row = key & mask
    while table[row]["key"] != key and table[row]["key"] != 0:
        row = (row + 1) & mask
    return row


@inlined
def expect(table: Rows, key: int) -> None:
    """Start to fetch the row of `key`. A large table is far from the processor's cache."""
    prefetch(table, key & (len(table) - 1))


@inlined
def claim(table: Rows, key: int) -> tuple[int, bool]:
    """The row of `key`, and whether it had to be made. The table must not be crowded."""
    row = find(table, key)
    is_new = table[row]["key"] == 0
    table[row]["key"] = key
    return row, is_new


@kernel
def build(rows: Rows, room: int) -> tuple[Rows, int]:
    """A table of the rows that have a key, with `room` for more, and how many it holds."""
    used = 0
    for i in range(len(rows)):
        used += rows[i]["key"] != 0
    size = _MIN_ROWS
    while size < 2 * (used + room):
        size *= 2
    table = np.zeros(size, rows.dtype)
    for i in range(len(rows)):
        if rows[i]["key"] != 0:
            table[find(table, rows[i]["key"])] = rows[i]
    return table, used


@inlined
def is_crowded(table: Rows, used: int) -> bool:
    return 3 * used > 2 * len(table)
