"""Recognise a known class in a table whose points or concepts are reordered or repeated."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..support.arrays import Bools, Ints
from .symmetry import group_differences

_MAX_PINS = 16
"""Pinning so many concepts tells apart all the others of any ship or Hamming ball in a table."""
_MAX_PINNED = 2048
"""The overlaps of more concepts than this take longer than planning without them."""


class Relabelling(NamedTuple):
    """Concept a accepts x as concept ``labels[a]`` of a known class accepts ``points[x]``.

    A concept may also be the negation of its known one, which changes only a global phase.
    """

    known: Bools | None
    """The known class's table, which has a shift symmetry; ``None`` for Bernstein–Vazirani."""
    points: Ints
    """Each known point occurs equally often."""
    labels: Ints
    """No known label occurs twice."""


def equal_rows(rows: Bools, tags: Sequence[object] | None = None) -> list[list[int]]:
    """The indices of the rows, in groups that are equal and have equal ``tags``, if any."""
    groups: dict[tuple[bytes, object], list[int]] = {}
    for index, row in enumerate(np.packbits(rows, axis=1)):
        groups.setdefault((row.tobytes(), tags[index] if tags else None), []).append(index)
    return list(groups.values())


def find_relabelling(rows: Bools) -> Relabelling | None:
    """The known class that ``rows`` is, if it is parities or the shifts of one concept."""
    if len(equal_rows(rows)) < len(rows):
        return None
    if (parities := _as_parities(rows)) is not None:
        return parities
    copies = equal_rows(rows.T)
    if len(copies) != len(rows) or len({len(group) for group in copies}) > 1:
        return None
    square = rows[:, [group[0] for group in copies]]
    if np.ptp(square.sum(axis=0)) or np.ptp(square.sum(axis=1)):
        return None
    for known, named in _shift_tables(square):
        found = _matching_one_side(square, known)
        if found is None and named and len(square) <= _MAX_PINNED:
            found = _matching_both_sides(square, known)
        if found is not None:
            points = np.zeros(rows.shape[1], np.int64)
            points[copies] = found[1][:, None]
            return Relabelling(known, points, found[0])
    return None


def parity_mask(row: Bools) -> int | None:
    """The a with row[x] = a·x mod 2, if there is one and the row's length is a power of two."""
    if len(row).bit_count() != 1:
        return None
    mask = sum(int(row[1 << bit]) << bit for bit in range(len(row).bit_length() - 1))
    return mask if np.array_equal(row, np.bitwise_count(np.arange(len(row)) & mask) % 2) else None


def _as_parities(rows: Bools) -> Relabelling | None:
    """Give the points coordinates in which every concept is a parity, or its negation."""
    rows = rows ^ rows[:, :1]
    if len(equal_rows(rows)) < len(rows):
        return None
    masks = list(itertools.takewhile(lambda mask: mask is not None, map(parity_mask, rows)))
    if len(masks) == len(rows):
        return Relabelling(None, np.arange(rows.shape[1]), np.array(masks))
    # Gaussian elimination: each independent concept is one bit of a point's new number.
    points, labels, rest = np.zeros(rows.shape[1], np.int64), np.zeros(len(rows), np.int64), rows
    for bit in range(rows.shape[1].bit_length()):
        if not rest.any():
            counts = np.bincount(points, minlength=2**bit)
            return None if np.ptp(counts) else Relabelling(None, points, labels)
        concept, point = np.unravel_index(rest.argmax(), rest.shape)
        points |= rest[concept].astype(np.int64) << bit
        labels |= rest[:, point].astype(np.int64) << bit
        rest = rest ^ np.outer(rest[:, point], rest[concept])
    return None


def ship_table(size: int, length: int) -> Bools:
    """The table of all ships of this length on a ring."""
    return _shifts((np.arange(size) + (length - 1) // 2) % size < length, (size,))


def _shifts(first: Bools, group: tuple[int, ...]) -> Bools:
    return np.array([first[group_differences(group, label)] for label in range(len(first))])


def _shift_tables(square: Bools) -> Iterator[tuple[Bools, bool]]:
    """The shift classes that a square table could be, and whether each is a ball or a ship."""
    size, accepted = len(square), int(square[0].sum())
    bits, labels = size.bit_length() - 1, np.arange(size)
    groups = [(2,) * bits, (size,)] if size == 2**bits else [(size,)]
    balls = list(itertools.accumulate(math.comb(bits, radius) for radius in range(bits)))
    if size == 2**bits and accepted in balls:
        yield _shifts(np.bitwise_count(labels) <= balls.index(accepted), groups[0]), True
    yield ship_table(size, accepted), True
    for group in groups:
        yield _shifts(square[0], group), False
        yield _shifts(square[:, 0], group).T, False


def _matching_one_side(table: Bools, known: Bools) -> tuple[Ints, Ints] | None:
    """Labels and points with table[a, x] = known[labels[a], points[x]], if one is in order."""
    same = np.arange(len(table))
    if (labels := _row_order(table, known)) is not None:
        return labels, same
    points = _row_order(table.T, known.T)
    return None if points is None else (same, points)


def _matching_both_sides(table: Bools, known: Bools) -> tuple[Ints, Ints] | None:
    """The same where neither is in order."""
    # Pin one concept at a time in both tables, and let its overlaps tell the others apart.
    # In a ship or a ball any choice among concepts that still look alike is as good as another.
    both = np.array([table, known], dtype=np.float32)
    overlaps = (both @ both.transpose(0, 2, 1)).astype(np.int64)
    colours = np.zeros((2, len(table)), np.int64)
    for _ in range(_MAX_PINS):
        counts = np.bincount(colours[0], minlength=colours.max() + 1)
        if not np.array_equal(counts, np.bincount(colours[1], minlength=len(counts))):
            return None
        if counts.max() == 1:
            labels = np.argsort(colours[1])[colours[0]]
            points = _row_order(table.T, known[labels].T)
            return None if points is None else (labels, points)
        smallest = np.where(counts > 1, counts, len(table) + 1).argmin()
        pins = (colours == smallest).argmax(axis=1)
        colours = _refined(colours * (len(table) + 1) + overlaps[[0, 1], pins], overlaps)
    return None


def _refined(colours: Ints, overlaps: Ints) -> Ints:
    """Split colours by each concept's overlaps with every colour, until none splits."""
    rng, count = np.random.default_rng(0), 0
    # Sums of random 64-bit numbers stand for multisets. A collision can only lose a match.
    codes = rng.integers(2**63, size=len(colours[0]) + 1)[overlaps]
    while True:
        kinds, colours = np.unique(colours, return_inverse=True)
        if len(kinds) == count:
            return colours
        count = len(kinds)
        colours = (codes @ rng.integers(2**63, size=count)[colours][:, :, None])[:, :, 0]


def _row_order(table: Bools, known: Bools) -> Ints | None:
    """Where each row of ``table`` is in ``known``, if they have the same rows."""
    places = {row.tobytes(): index for index, row in enumerate(known)}
    order = [places.pop(row.tobytes(), None) for row in table]
    return None if None in order else np.array(order)
