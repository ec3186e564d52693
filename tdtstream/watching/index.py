"""From a key to the watches that it may set off, in flat arrays.

An *atom* is something that an article has or lacks, such as a phrase. It is filed under *keys*,
which are hashes. A watch is a postfix program of *nodes* over atoms. It is *anchored* on just
enough of them that it cannot match without one, and is looked at only when such an atom is found.

Lists are linked through row numbers, and row 0 of each array is left free to end them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel, prefetch
from tdtstream.watching.grammar import Operator
from tdtstream.watching.tokens import Alphabet, alphabet

Rows = NDArray[np.int64]

# The columns of `Index.keys`, `links`, `atoms`, `nodes` and `watches`, and the items of `counts`.
KEY, FIRST_LINK = range(2)
LINKED_ATOM, NEXT_LINK = range(2)
FOUND_IN, TIMES_FOUND, FIRST_ANCHOR = range(3)
OPERATOR, OPERAND, WATCH, NEXT_ANCHOR, IS_ANCHOR, IS_LISTED, VALUE = range(7)
FIRST_NODE, END_NODE, TRIED_IN = range(3)
KEYS, LINKS, ATOMS, NODES, WATCHES, ARTICLES, FOUND, WAITING = range(8)

#: The operator of a node that is an atom. Its operand is that atom. The operand of AND and OR is
#: the node on their left, and the one on their right comes just before them.
ATOM = 0
_AND, _OR, _NOT = int(Operator.AND), int(Operator.OR), int(Operator.NOT)

_LEAST_ROWS, _MOST_WAITING, _PREFIX_ROWS = 64, 256, 2048
_NO_ANCHOR = 1 << 50


class Index(NamedTuple):
    #: Open addressing, at most half full.
    keys: Rows
    links: Rows
    atoms: Rows
    nodes: Rows
    watches: Rows
    #: The rows in use in each array above, the articles read, and the lengths of the two below.
    counts: Rows
    #: The atoms found in this article, and its keys that have yet to be looked up.
    found: Rows
    waiting: Rows
    #: A bit for each key. It stays in the processor's cache, and most look-ups end here.
    sieve: NDArray[np.uint8]
    #: By the hash of a word's first few characters, a bit for each length of watched prefix.
    prefix_lengths: Rows
    letters: Alphabet


def empty_index() -> Index:
    keys, links, atoms, nodes, watches = (
        np.zeros((_LEAST_ROWS, columns), np.int64) for columns in (2, 2, 3, 7, 3)
    )
    counts = np.array([0, 1, 1, 1, 0, 0, 0, 0], np.int64)
    found, lengths = np.zeros(_LEAST_ROWS, np.int64), np.zeros(_PREFIX_ROWS, np.int64)
    sieve, waiting = np.zeros(_LEAST_ROWS, np.uint8), np.zeros(_MOST_WAITING, np.int64)
    return Index(
        keys, links, atoms, nodes, watches, counts, found, waiting, sieve, lengths, alphabet()
    )


def with_room(index: Index, keys: int, atoms: int = 0, nodes: int = 0, watches: int = 0) -> Index:
    """`index`, or a larger copy, that can take so many more. Each key may have a link."""
    used = index.counts
    larger = index._replace(
        links=_grown(index.links, used[LINKS] + keys),
        atoms=_grown(index.atoms, used[ATOMS] + atoms),
        found=_grown(index.found, used[ATOMS] + atoms),
        nodes=_grown(index.nodes, used[NODES] + nodes),
        watches=_grown(index.watches, used[WATCHES] + watches),
    )
    if 2 * (used[KEYS] + keys) > len(index.keys):
        size = 1 << int(2 * (used[KEYS] + keys)).bit_length()
        larger = larger._replace(keys=np.zeros((size, 2), np.int64), sieve=np.zeros(size, np.uint8))
        _move_keys(larger, index.keys)
    return larger


def _grown(rows: Rows, needed: int) -> Rows:
    if needed <= len(rows):
        return rows
    larger = np.zeros((max(needed, 2 * len(rows)), *rows.shape[1:]), np.int64)
    larger[: len(rows)] = rows
    return larger


@kernel
def _move_keys(index: Index, old: Rows) -> None:
    index.counts[KEYS] = 0
    for row in range(len(old)):
        if old[row, KEY]:
            index.keys[claim(index, old[row, KEY]), FIRST_LINK] = old[row, FIRST_LINK]


@inlined
def _row_for(index: Index, key: int) -> int:
    mask = len(index.keys) - 1
    row = key & mask
    while index.keys[row, KEY] != key and index.keys[row, KEY] != 0:
        row = (row + 1) & mask
    return row


@inlined
def claim(index: Index, key: int) -> int:
    """The row of `key`, which is made if need be."""
    row = _row_for(index, key)
    index.counts[KEYS] += index.keys[row, KEY] == 0
    index.keys[row, KEY] = key
    index.sieve[(key >> 35) & (len(index.sieve) - 1)] |= 1 << ((key >> 32) & 7)
    return row


@inlined
def may_have(index: Index, key: int) -> int:
    """1 for each key that has been claimed, and for a few others. Otherwise 0."""
    bit: int = index.sieve[(key >> 35) & (len(index.sieve) - 1)] >> ((key >> 32) & 7) & 1
    return bit


@inlined
def file_atom(index: Index, key: int, atom: int) -> None:
    row, link = claim(index, key), index.counts[LINKS]
    index.counts[LINKS] += 1
    index.links[link, LINKED_ATOM] = atom
    index.links[link, NEXT_LINK] = index.keys[row, FIRST_LINK]
    index.keys[row, FIRST_LINK] = link


@inlined
def begin_article(index: Index) -> None:
    index.counts[ARTICLES] += 1
    index.counts[FOUND] = 0


@inlined
def note(index: Index, key: int) -> None:
    """The article has `key`, and so has each atom that is filed under it."""
    waiting = index.counts[WAITING]
    index.waiting[waiting] = key
    index.counts[WAITING] = waiting = waiting + may_have(index, key)
    if waiting == len(index.waiting):
        _look_up(index)


@inlined
def _look_up(index: Index) -> None:
    """Each step is taken for all the waiting keys at once, so that their cache misses overlap."""
    waiting, count, mask = index.waiting, index.counts[WAITING], len(index.keys) - 1
    index.counts[WAITING] = 0
    for each in range(count):
        _prefetch_row(index.keys, waiting[each] & mask)
    for each in range(count):
        waiting[each] = index.keys[_row_for(index, waiting[each]), FIRST_LINK]
        _prefetch_row(index.links, waiting[each])
    for each in range(count):
        _prefetch_row(index.atoms, index.links[waiting[each], LINKED_ATOM])
    for each in range(count):
        link = waiting[each]
        while link:
            atom = index.links[link, LINKED_ATOM]
            if index.atoms[atom, FOUND_IN] != index.counts[ARTICLES]:
                index.atoms[atom, FOUND_IN] = index.counts[ARTICLES]
                index.atoms[atom, TIMES_FOUND] += 1
                index.found[index.counts[FOUND]] = atom
                index.counts[FOUND] += 1
                _prefetch_row(index.nodes, index.atoms[atom, FIRST_ANCHOR])
            link = index.links[link, NEXT_LINK]


@inlined
def _prefetch_row(rows: Rows, row: int) -> None:
    prefetch(rows, row * rows.shape[1])


@kernel
def add_watches(index: Index, steps: Rows, lengths: Rows) -> None:
    """`steps` has programs of the given lengths. A step is an atom, or an operator negated."""
    stack = np.empty(len(steps), np.int64)
    step = 0
    for length in lengths:
        watch, first = index.counts[WATCHES], index.counts[NODES]
        depth = 0
        for node in range(first, first + length):
            operator, operand = max(-steps[step], ATOM), steps[step]
            if operator == ATOM:
                depth += 1
            elif operator != _NOT:
                depth -= 1
                operand = stack[depth - 1]
            stack[depth - 1] = node
            index.nodes[node, OPERATOR], index.nodes[node, OPERAND] = operator, operand
            index.nodes[node, WATCH] = watch
            step += 1
        index.watches[watch, FIRST_NODE], index.watches[watch, END_NODE] = first, first + length
        index.counts[WATCHES] += 1
        index.counts[NODES] += length
        _anchor(index, watch)


def drop_watch(index: Index, watch: int) -> None:
    first, end, _ = index.watches[watch]
    index.nodes[first:end, IS_ANCHOR] = False


@kernel
def matching_watches(index: Index) -> Rows:
    """Those that match, given what has been noted since `begin_article`."""
    _look_up(index)
    nodes, article = index.nodes, index.counts[ARTICLES]
    for atom in index.found[: index.counts[FOUND]]:
        node = index.atoms[atom, FIRST_ANCHOR]
        _prefetch_row(index.watches, nodes[node, WATCH])
        _prefetch_row(nodes, nodes[node, NEXT_ANCHOR])
        _prefetch_row(nodes, node + 1)
    watches = np.empty(index.counts[WATCHES], np.int64)
    tried = matched = 0
    for atom in index.found[: index.counts[FOUND]]:
        node, kept = index.atoms[atom, FIRST_ANCHOR], 0
        while node:
            following, watch = nodes[node, NEXT_ANCHOR], nodes[node, WATCH]
            # The list is rebuilt as it is read, to drop the nodes that are no longer anchors.
            nodes[node, IS_LISTED] = nodes[node, IS_ANCHOR]
            if nodes[node, IS_ANCHOR]:
                nodes[node, NEXT_ANCHOR], kept = kept, node
                if index.watches[watch, TRIED_IN] != article:
                    index.watches[watch, TRIED_IN] = article
                    watches[tried] = watch
                    tried += 1
            node = following
        index.atoms[atom, FIRST_ANCHOR] = kept
    for each in range(tried):
        if _holds(index, watches[each]):
            watches[matched] = watches[each]
            matched += 1
        else:
            # Its anchor was found, but it did not match. Anchor it again on the atoms that are
            # now the rarest, so that it is tried less often.
            _anchor(index, watches[each])
    return watches[:matched]


@inlined
def _holds(index: Index, watch: int) -> bool:
    nodes, value = index.nodes, 0
    for node in range(index.watches[watch, FIRST_NODE], index.watches[watch, END_NODE]):
        operator, operand = nodes[node, OPERATOR], nodes[node, OPERAND]
        if operator == ATOM:
            value = 1 if index.atoms[operand, FOUND_IN] == index.counts[ARTICLES] else 0
        elif operator == _AND:
            value &= nodes[operand, VALUE]
        elif operator == _OR:
            value |= nodes[operand, VALUE]
        else:
            value ^= 1
        nodes[node, VALUE] = value
    return value == 1


@inlined
def _anchor(index: Index, watch: int) -> None:
    """Anchor on every side of an OR, and on the side of an AND that has been found least often."""
    nodes = index.nodes
    first, end = index.watches[watch, FIRST_NODE], index.watches[watch, END_NODE]
    cost = 0
    for node in range(first, end):
        operator, operand = nodes[node, OPERATOR], nodes[node, OPERAND]
        if operator == ATOM:
            cost = index.atoms[operand, TIMES_FOUND] + 1
        elif operator == _AND:
            cost = min(cost, nodes[operand, VALUE])
        elif operator == _OR:
            cost += nodes[operand, VALUE]
        else:
            cost = _NO_ANCHOR
        nodes[node, VALUE], nodes[node, IS_ANCHOR] = cost, node == end - 1
    for node in range(end - 1, first - 1, -1):
        operator, operand = nodes[node, OPERATOR], nodes[node, OPERAND]
        if not nodes[node, IS_ANCHOR]:
            continue
        if operator == _OR:
            nodes[operand, IS_ANCHOR] = nodes[node - 1, IS_ANCHOR] = True
        elif operator == _AND:
            rarer = operand if nodes[operand, VALUE] < nodes[node - 1, VALUE] else node - 1
            nodes[rarer, IS_ANCHOR] = True
        elif not nodes[node, IS_LISTED]:
            nodes[node, IS_LISTED] = True
            nodes[node, NEXT_ANCHOR] = index.atoms[operand, FIRST_ANCHOR]
            index.atoms[operand, FIRST_ANCHOR] = node
