"""From the maps of a finder that outlines objects, to those objects.

The masks say which cells lie on an object, and where two objects meet. Cutting along those
contacts gives pieces. Each cell also has a code (`geometry.ellipses`) that says where in its object
it lies, and what shape that has. Two pieces are joined if their union bears out their cells' codes
better than they do alone, so a tool stays whole where its shaft is hard to see.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import expit

from uq_perception.arrays import Array
from uq_perception.geometry.ellipses import codes, moments_of

STRIDE = 2  # pixels for each cell of the masks; the codes have half as many cells each way
MOST_PIECES = 600
_FEWEST_CELLS = 5
_REACH = 8  # cells between two pieces that may be one object
_SAMPLES = 48  # of a piece's cells, whose codes speak for it
_TOUCHING = 1.3  # what joining gains where pieces touch: a finger loop looks like a washer
_CONTACT_COST, _WALL_COST = 0.5, 20.0
_CLOSE_CALL = 0.3  # of the gain from joining: pieces that come so near to it may be one object
_AROUND = np.ones((3, 3), np.uint8)

Group = tuple[int, ...]
"""The numbers of the pieces that make up one object."""


class Regions:
    def __init__(self, masks: Array, wanted_codes: Array, walls: Array | None = None) -> None:
        """`masks` holds the logits of objects, of contacts, and of places that are covered.

        `walls` are the cells where two objects are known to meet.
        """
        self._logits, contact, covered = masks
        walls = np.zeros(contact.shape, bool) if walls is None else walls
        self.pieces, self.count = _pieces(self._logits > 0, walls | (contact > 0))
        cells = np.flatnonzero(self.pieces > 0)
        cells = cells[np.argsort(self.pieces.take(cells), kind="stable")]
        rows, columns = np.divmod(cells, self.pieces.shape[1])
        owners, total = self.pieces.take(cells), self.count + 1
        points = np.column_stack([columns, rows]) * STRIDE + STRIDE / 2
        self._moments = moments_of(points, owners, total)
        self._areas = self._moments[:, 0]
        self._sure = np.bincount(owners, expit(self._logits[rows, columns]), total)
        self._covered = np.bincount(owners, covered[rows, columns] > 0, total)
        starts = np.cumsum(self._areas) - self._areas
        self._spans = [None, *_spans(rows, columns, starts[1:].astype(int))]
        shares = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
        chosen = (starts[:, None] + shares * self._areas[:, None]).astype(int)
        chosen = chosen if len(rows) else chosen[:0]
        self._points = points[chosen]
        self._codes = wanted_codes.transpose(1, 2, 0)[rows[chosen] // 2, columns[chosen] // 2]
        self._contact, self._walls = contact, walls

    def objects(self) -> tuple[list[Group], list[tuple[Group, Group]]]:
        """And the pairs of them that were nearly joined."""
        groups: dict[int, Group] = {number: (number,) for number in range(1, self.count + 1)}
        links = self._links()
        while links:
            pairs = list(links)
            gains = self._gains([(groups[a], groups[b]) for a, b in pairs])
            cost, border = np.array([links[pair] for pair in pairs]).T
            gains += _TOUCHING * (border >= 1) - cost / border
            joined: dict[int, int] = {}
            for row in np.argsort(-gains)[: np.count_nonzero(gains > 0)]:
                a, b = pairs[row]
                if not {a, b} & {*joined, *joined.values()}:
                    joined[b], groups[a] = a, groups[a] + groups.pop(b)
            if not joined:
                break
            links = _relinked(links, joined)
        left = zip(pairs, gains, strict=True) if links else ()
        nearly = [(groups[a], groups[b]) for (a, b), gain in left if gain > -_CLOSE_CALL]
        return list(groups.values()), nearly

    def score(self, group: Group) -> float:
        """The mean probability that its cells lie on an object."""
        return float(sum(self._sure[number] for number in group) / self.area(group))

    def area(self, group: Group) -> float:
        return float(sum(self._areas[number] for number in group))

    def cells_in(self, mask: Array) -> Array:
        """For each piece."""
        return np.bincount(self.pieces[mask], minlength=self.count + 1)

    def covered_cells(self, group: Group) -> float:
        return float(self._covered[list(group)].sum())

    def field(self, group: Group) -> tuple[Array, tuple[int, int]]:
        """Logits that are positive on the object alone, and the column and row of the first."""
        spans = [span for number in group if (span := self._spans[number])]
        top, left = (max(min(span[axis].start for span in spans) - 2, 0) for axis in (0, 1))
        bottom, right = (max(span[axis].stop for span in spans) + 2 for axis in (0, 1))
        logits = self._logits[top:bottom, left:right].clip(-4, 4)
        is_own = np.bincount(group, minlength=self.count + 1).astype(bool)
        is_own = is_own.take(self.pieces[top:bottom, left:right])
        return np.where(is_own, logits, -np.abs(logits)), (left, top)

    def _gains(self, pairs: Sequence[tuple[Group, Group]]) -> Array:
        """Each of a pair has one vote, whatever its size."""
        parts = [part for pair in pairs for part in pair]
        unions = [pair[0] + pair[1] for pair in pairs for _ in pair]
        alone, joined = self._misfits(parts * 2, parts + unions).reshape(2, -1)
        return np.asarray((alone - joined).reshape(-1, 2).mean(axis=1))

    def _misfits(self, parts: Sequence[Group], wholes: Sequence[Group]) -> Array:
        """Of each part's codes, if its object is that whole."""
        starts = np.cumsum([0, *map(len, wholes)])[:-1]
        moments = np.add.reduceat(self._moments[np.concatenate(wholes)], starts)
        pieces = np.concatenate(parts)
        rows = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        errors = np.abs(codes(self._points[pieces], rows[:, None], moments) - self._codes[pieces])
        by_piece, areas = np.minimum(errors, 2).sum(axis=(1, 2)) / _SAMPLES, self._areas[pieces]
        return np.asarray(np.bincount(rows, by_piece * areas) / np.bincount(rows, areas))

    def _links(self) -> dict[tuple[int, int], Array]:
        """For pieces near each other: what a join costs along their border, and its length."""
        links = {}
        for a in range(1, self.count + 1):
            span = self._spans[a]
            assert span
            window = tuple(slice(max(s.start - _REACH, 0), s.stop + _REACH) for s in span)
            pieces = self.pieces[window]
            if not (is_later := pieces > a).any():
                continue
            gaps = cv2.distanceTransform((pieces != a).view(np.uint8), cv2.DIST_C, 3)[is_later]
            others, costs = pieces[is_later], _WALL_COST * self._walls[window][is_later]
            costs += _CONTACT_COST * expit(self._contact[window][is_later])
            for b in np.unique(others[gaps <= _REACH]).tolist():
                border = costs[(others == b) & (gaps <= 1)]
                links[a, b] = np.array([border.sum(), len(border) + 1e-6])
        return links


def _spans(rows: Array, columns: Array, starts: Array) -> list[tuple[slice, slice]]:
    """The window of each run of cells."""
    ends = (
        extreme.reduceat(x, starts) for x in (rows, columns) for extreme in (np.minimum, np.maximum)
    )
    return [
        (slice(top, bottom + 1), slice(left, right + 1))
        for top, bottom, left, right in np.column_stack(list(ends)).tolist()
    ]


def _pieces(is_object: Array, is_contact: Array) -> tuple[Array, int]:
    """Each cell's piece, from 1 on. The cells of a contact go to the nearest piece."""
    cores = (is_object & ~is_contact).view(np.uint8)
    pieces, count = _large_components(cores, 4)
    if count > MOST_PIECES:
        return pieces, count
    left = np.flatnonzero(is_object & (pieces == 0))
    for _ in range(4):
        if not len(left):
            break
        pieces.flat[left] = nearest = cv2.dilate(pieces, _AROUND).take(left)
        left = left[nearest == 0]
    if len(left) < _FEWEST_CELLS:
        return pieces, count
    rest, more = _large_components((is_object & (pieces == 0)).view(np.uint8), 8)
    return np.where(rest, rest + np.uint16(count), pieces), count + more


def _large_components(mask: Array, connectivity: int) -> tuple[Array, int]:
    count, labels = cv2.connectedComponents(mask, connectivity=connectivity)
    cells, pieces = np.flatnonzero(mask.view(bool)), np.zeros(mask.shape, np.uint16)
    is_kept = np.bincount(owners := labels.take(cells), minlength=count) >= _FEWEST_CELLS
    pieces.put(cells, (np.cumsum(is_kept) * is_kept).take(owners))
    return pieces, int(is_kept.sum())


def _relinked(
    links: dict[tuple[int, int], Array], joined: dict[int, int]
) -> dict[tuple[int, int], Array]:
    left: dict[tuple[int, int], Array] = {}
    for pair, border in links.items():
        a, b = sorted(joined.get(number, number) for number in pair)
        if a != b:
            left[a, b] = left.get((a, b), 0) + border
    return left
