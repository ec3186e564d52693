"""Finds the points nearest to a vector, in a time that does not grow with their number.

The latest points are all compared with it. Older ones are found through their *peaks*: the
coordinates that are largest after a fixed rotation. Near vectors tend to have peaks in common, so
a point is filed under each pair of its highest, and a search looks under each pair of its own.

Results depend only on which points are held and in what order, and not on the gaps among them.
"""

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel, vector_kernel

#: How many of the latest points are compared one by one.
RECENT = 2048
#: The coordinates of a rotated vector. Each gives two possible peaks, one for each sign.
AXES = 512
#: A point keeps this many peaks, and is filed by the first few. A search goes by more.
PEAKS, FILED_PEAKS, SOUGHT_PEAKS = 16, 6, 24
PAIRS = FILED_PEAKS * (FILED_PEAKS - 1) // 2
BUCKETS = AXES * (2 * AXES - 1)
#: A search looks at no more than the latest few points of a bucket.
DEPTH = 8
#: A point is worth comparing if a vector stands this high at its peaks, in standard deviations.
PROMISING = 0.8

#: The language of a row whose point has gone.
GAP = -1
ROW = np.dtype(
    [
        ("topic", "i8"),
        ("language", "i4"),
        #: Gives its vector a length of 1.
        ("scale", "f4"),
        ("peaks", "u2", PEAKS),
        #: For each of its buckets, the link to the point filed there before it, or 0.
        ("earlier", "i4", PAIRS),
    ],
    align=True,
)

Rows = NDArray[np.void]
Vector = NDArray[np.float32]


@kernel
def heights_of(vector: Vector) -> Vector:
    """How high a unit vector stands at each possible peak, in standard deviations."""
    turned, state = np.zeros(AXES, np.float32), 1
    # A short vector is repeated, and a long one folded, with signs that look random.
    length = max(len(vector), AXES)
    scale = np.sqrt(len(vector) / length)
    for i in range(length):
        state = state * 48271 % 2147483647
        turned[i % AXES] += vector[i % len(vector)] * (scale if state & 1024 else -scale)
    step = 1
    while step < AXES:  # The Walsh-Hadamard transform.
        for start in range(0, AXES, 2 * step):
            for i in range(start, start + step):
                turned[i], turned[i + step] = (
                    turned[i] + turned[i + step],
                    turned[i] - turned[i + step],
                )
        step *= 2
    return np.concatenate((turned, -turned))


@kernel
def peaks_of(heights: Vector, count: int) -> NDArray[np.int64]:
    """The highest first."""
    peaks, tops = np.zeros(count, np.int64), np.full(count, -np.inf)
    for peak in range(len(heights)):
        if heights[peak] > tops[-1]:
            _rank(peaks, tops, count - 1, peak, heights[peak])
    return peaks


@kernel
def file(rows: Rows, buckets: NDArray[np.int32], start: int, end: int) -> None:
    """A bucket holds a link to its latest point, which says the row and which pair of peaks.

    A space that has room only for recent points has no buckets.
    """
    for row in range(start, end if len(buckets) else 0):
        peaks, pair = rows[row]["peaks"], 0
        for i in range(FILED_PEAKS):
            for j in range(i):
                bucket = _bucket(peaks[i], peaks[j])
                rows[row]["earlier"][pair] = buckets[bucket]
                buckets[bucket] = 1 + row * PAIRS + pair
                pair += 1


@kernel
def candidates(
    rows: Rows, buckets: NDArray[np.int32], vector: Vector, own: int
) -> NDArray[np.int64]:
    """The rows that are worth comparing with a unit vector, among languages other than `own`."""
    found = np.empty(RECENT + DEPTH * SOUGHT_PEAKS**2 // 2, np.int64)
    count, seen, oldest = 0, 0, len(rows)
    while oldest > 0 and seen < RECENT:
        oldest -= 1
        if rows[oldest]["language"] != GAP:
            seen += 1
            found[count] = oldest
            count += rows[oldest]["language"] != own
    if oldest == 0:
        return found[:count]

    heights = heights_of(vector)
    peaks = peaks_of(heights, SOUGHT_PEAKS)
    links = np.array(
        [buckets[_bucket(peaks[i], peaks[j])] for i in range(SOUGHT_PEAKS) for j in range(i)]
    )
    # One step down every bucket at a time, so that their reads from memory overlap.
    for _ in range(DEPTH):
        going_on = 0
        for link in links:
            while link and rows[(link - 1) // PAIRS]["language"] == GAP:
                link = _earlier(rows, link)
            if link:
                row = (link - 1) // PAIRS
                if row < oldest and rows[row]["language"] != own and _promises(rows[row], heights):
                    found[count] = row
                    count += 1
                links[going_on] = _earlier(rows, link)
                going_on += 1
        links = links[:going_on]
    return found[:count]


@vector_kernel
def nearest(
    rows: Rows, vectors: NDArray[np.int8], among: NDArray[np.int64], vector: Vector, topics: int
) -> NDArray[np.int64]:
    """The nearest row of each of the nearest `topics`."""
    best, cosines = np.full(topics, -1), np.full(topics, -np.inf)
    for row in among:
        product, other = np.float32(0), vectors[row]
        for i in range(len(vector)):
            product += vector[i] * np.float32(other[i])
        cosine = product * rows[row]["scale"]
        if cosine > cosines[-1]:
            place = topics - 1
            for i in range(topics):
                if best[i] >= 0 and rows[best[i]]["topic"] == rows[row]["topic"]:
                    place = i
            if cosine > cosines[place]:
                _rank(best, cosines, place, row, cosine)
    return best[best >= 0]


@inlined
def _rank(
    items: NDArray[np.int64], values: NDArray[np.float64], place: int, item: int, value: float
) -> None:
    """Put an item in a descending list, instead of the lower one at `place`."""
    while place > 0 and values[place - 1] < value:
        items[place], values[place] = items[place - 1], values[place - 1]
        place -= 1
    items[place], values[place] = item, value


@inlined
def _bucket(one: int, other: int) -> int:
    high, low = int(max(one, other)), int(min(one, other))
    return high * (high - 1) // 2 + low


@inlined
def _earlier(rows: Rows, link: int) -> int:
    return int(rows[(link - 1) // PAIRS]["earlier"][(link - 1) % PAIRS])


@inlined
def _promises(row: np.void, heights: Vector) -> bool:
    total = 0.0
    for i in range(PEAKS):
        total += heights[row["peaks"][i]]
    return total > PROMISING * PEAKS
