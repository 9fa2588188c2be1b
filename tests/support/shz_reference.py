"""A second decoder of .shz streams, which follows docs/shz-format.md line by line. It is slow."""

import itertools
import math
import struct
from types import SimpleNamespace

import numpy as np
import xxhash
import zstandard

LEAST = -(2**31)


def wrap(value):
    return (value + 2**31) % 2**32 - 2**31


def clamp(value, low, high):
    return min(max(value, low), high)


def unfold(number):
    return -((number >> 1) ^ -(number & 1))


def checksum(data):
    return xxhash.xxh3_64_intdigest(data) & 0xFFFFFFFF


class Bits:
    def __init__(self, data):
        self.data, self.at = data, 0

    def u(self, count):
        value = int.from_bytes(self.data[self.at // 8 : self.at // 8 + 9], "little") >> self.at % 8
        self.at += count
        return value & (2**count - 1)

    def n(self, order):
        length = order
        while not self.u(1):
            length += 1
        return 2**length + self.u(length) - 2**order

    def i(self, order):
        return unfold(self.n(order))

    def rest(self):
        return self.data[(self.at + 7) // 8 :]


def read_table(bits):
    """For each slot: its token, frequency and first slot."""
    roots = list(itertools.accumulate(bits.i(1) for _ in range(bits.n(1))))
    total = max(sum(root**2 for root in roots), 1)
    counts = [1 + root**2 * (4095 - len(roots)) // total for root in roots] + [1]
    counts[roots.index(max(roots)) if roots else 0] += 4096 - sum(counts)
    slots = []
    for token, count in zip([*range(len(roots)), "escape"], counts, strict=True):
        slots += [(token, count, len(slots))] * count
    return slots


def read_tree(bits, splits, bands):
    if not bits.u(1):
        bands.append(SimpleNamespace(splits=splits, index=len(bands)))
        return bands[-1]
    axis = bits.u(2)
    below = [count + (other == axis) for other, count in enumerate(splits)]
    return axis, read_tree(bits, below, bands), read_tree(bits, below, bands)


def read_recipe(bits):
    far = [tuple(bits.i(0) for _ in range(4)) for _ in range(bits.n(2))]
    recipe = SimpleNamespace(taps=[(0, 0, 0, -1), *far, (0, 0, 0, -2), (0, 0, 0, -3)], bands=[])
    recipe.tree = read_tree(bits, [0] * 4, recipe.bands)
    recipe.flat = len(recipe.bands) == 1
    for band in recipe.bands:
        band.step = 4096 if recipe.flat else bits.n(11)
        band.links = [bits.n(1), bits.n(1)]
        band.precision = bits.n(0) + 4
        band.terms = [(bits.i(band.precision - 4), bits.n(2)) for _ in range(len(recipe.taps) + 2)]
        band.bias = bits.n(2)
    recipe.network = None
    if bits.u(1):
        units = np.array([[bits.i(3) for _ in range(35)] for _ in range(24)])
        recipe.network = units, np.array([bits.i(3), bits.i(3)])
    recipe.tables = [read_table(bits) for _ in range(79)]
    return recipe


class Lane:
    def __init__(self, data):
        self.words, self.state, self.empty = np.frombuffer(data, "<u2").tolist(), 0, not data
        self.refill()
        self.refill()

    def refill(self):
        if self.state < 65536 and self.words:
            self.state = self.state << 16 | self.words.pop()

    def bits(self, count):
        self.state, value = divmod(self.state, 2**count)
        self.refill()
        return value

    def number(self, table):
        token, frequency, first = table[self.state & 4095]
        self.state = frequency * (self.state >> 12) + (self.state & 4095) - first
        self.refill()
        if token == "escape":
            token = self.bits(7)
        if token < 16:
            return token
        raw = token // 4 - 2
        value = (4 + token % 4) << raw | self.bits(min(raw, 16))
        return value | self.bits(raw - 16) << 16 if raw > 16 else value


def run_network(recipe, taps, links, linear, error, level, limits):
    taps = (taps + [None] * 10)[:10]
    inputs = [tap[1] if tap else 0 for tap in taps]
    inputs += [abs(residual) for residual in inputs]
    inputs += [wrap(16 * tap[0] - linear) if tap else 0 for tap in taps[:8]]
    inputs += [abs(links[0][1]), abs(links[1][1]), linear - (limits[0] if recipe.flat else 0), 0]
    unit = min(error >> 6, 2**22) + 4
    x = (np.array(inputs).clip(-8 * unit, 8 * unit) * (2**27 // unit) + 2**22) >> 23
    x[31] = (level >> 1) - 24
    units, biases = recipe.network
    hidden = np.maximum((16 * units[:, 32] + units[:, :32] @ x) >> 5, 0)
    shift, octaves = (16 * biases + hidden @ units[:, 33:]).tolist()
    guess = clamp(linear + ((clamp(shift >> 5, -255, 255) * unit + 32) >> 6), *limits)
    return guess, clamp(level + (octaves >> 8), 0, 191)


def decode_cell(recipe, band, taps, links, limits, lane):
    reference = next((tap for tap in taps[:-2] if tap), (0, 0))
    origin = reference[0] if band.index == 0 else 0
    total, error = (1 << band.precision) >> 5, 16 * band.bias
    for index, ((weight, gain), term) in enumerate(zip(band.terms, taps + links, strict=True)):
        if term:
            total += weight * (term[0] - (origin if index < len(taps) else 0))
        error += gain * abs((term or reference)[1])
    linear = clamp(wrap(16 * origin + (wrap(total) >> (band.precision - 4))), *limits)
    error %= 2**32
    raised = min((error >> 4) + 1, 2**24 - 1)
    octave = raised.bit_length() - 1
    guess, level = linear, 8 * octave + (raised << 3 >> octave & 7)
    if recipe.network:
        guess, level = run_network(recipe, taps, links, linear, error, level, limits)
    whole = (guess + 8) >> 4
    fraction, coarse = guess - 16 * whole, level >> 2
    context = 3 * coarse + (11 * abs(fraction) >> 5) if coarse < 13 else coarse + 26
    miss = unfold(lane.number(recipe.tables[context]))
    value = wrap(whole - miss if fraction < 0 else whole + miss)
    return value, clamp(wrap(16 * value - linear), 1 - 2**24, 2**24 - 1)


def decode_band(recipe, band, extent, limits, lanes, earlier=(), skipped=None):
    """A dictionary of each cell's value and residual. `earlier` has those, and their extents."""
    cells = {}
    for position, at in enumerate(np.ndindex(*extent)):
        if skipped is not None and skipped[at]:
            continue
        w, z, y, x = at
        taps = [cells.get((w + a, z + b, y + c, x + d)) for a, b, c, d in recipe.taps]
        links = []
        for distance in band.links:
            other, lengths = earlier[band.index - distance] if distance else ({}, extent)
            splits = zip(at, band.splits, recipe.bands[band.index - distance].splits, strict=True)
            over = (min(c << s >> t, n - 1) for (c, s, t), n in zip(splits, lengths, strict=True))
            links.append(other.get(tuple(over), (0, 0)))
        cells[at] = decode_cell(
            recipe, band, taps, links, limits, lanes[position // extent[3] % 32]
        )
    return cells


def values_of(cells, extent):
    values = np.zeros(extent, np.int32)
    for at, (value, _) in cells.items():
        values[at] = value
    return values


def merge(low, high, axis):
    low, high = np.moveaxis(low, axis, 0), np.moveaxis(high, axis, 0)
    x = np.empty((len(low) + len(high), *low.shape[1:]), np.int32)
    x[0::2], x[1::2] = low, high
    for first, factor in [(0, 14533), (1, 28928), (0, -1737), (1, -51974)] * (len(x) > 1):
        padded = np.concatenate([x[1:2], x, x[-2:-1]])
        total = (padded[:-2] + padded[2:])[first::2]
        x[first::2] -= (total >> 15) * factor + (((total & 32767) * factor + 16384) >> 15)
    return np.moveaxis(x, 0, axis)


def correct(integers, recipe, head, lanes):
    for index, lane in enumerate(lanes):
        at, end, context = 16384 * index, min(16384 * (index + 1), len(integers)), 77
        while not lane.empty and (gap := lane.number(recipe.tables[context])) < end - at:
            at += gap
            steps = unfold(lane.number(recipe.tables[78]) + 1)
            integers[at] = clamp(integers[at], head.low, head.high) + head.step * steps
            at += 1
            context = 74 + min(gap.bit_length() // 2, 3)


def cell_of(bits, dtype):
    return float(np.array(bits, f"<u{dtype.itemsize}").view(dtype))


def read_head(bits, dtype, version):
    head = SimpleNamespace(recipe=bits.u(2), ordinal=bits.u(1), exponent=bits.i(4))
    head.base = (bits.u(64) + 2**63) % 2**64 - 2**63 if bits.u(1) else 0
    head.low_bits, head.low, head.high = bits.n(0), bits.i(16), bits.i(16)
    head.step = 2 * bits.n(8) + 1
    head.avoided = bits.i(16) if bits.u(1) else None
    head.unit = head.avoids_zero = head.least = head.greatest = None
    if version >= 2:
        if bits.u(1):
            head.unit, head.avoids_zero = cell_of(bits.u(64), np.dtype("<f8")), bits.u(1)
        head.least, head.greatest = (
            [cell_of(bits.u(8 * dtype.itemsize), dtype) for _ in range(2)] if bits.u(1) else None
            for _ in range(2)
        )
    head.specials = [bits.u(8 * dtype.itemsize) for _ in range(bits.n(0))]
    return head


def cell_bits(integer, head, low_bits, dtype):
    y = clamp(integer, head.low, head.high)
    w = head.base + (y + (y == head.avoided) << head.low_bits) + low_bits.u(head.low_bits)
    if head.ordinal:
        return w << head.exponent if w >= 0 else ~w << head.exponent | 1 << 8 * dtype.itemsize - 1
    if head.unit:
        cell = (2**-10 if w == 0 and head.avoids_zero else w) * head.unit
    else:
        cell = math.ldexp(w, head.exponent)
    if head.least:
        cell = head.least[0] if y <= head.low + head.step // 2 else max(cell, head.least[1])
    if head.greatest:
        cell = head.greatest[0] if y >= head.high - head.step // 2 else min(cell, head.greatest[1])
    return int.from_bytes(struct.pack("<" + dtype.char, cell), "little")


def decode_coded(bits, dtype, extent, recipes, version, features):
    head = read_head(bits, dtype, version)
    recipe = recipes[head.recipe]
    empty = [bits.u(1) for _ in recipe.bands]
    row_lanes = min(32, math.prod(extent[:3]))
    count = row_lanes + (0 if recipe.flat else -(-math.prod(extent) // 16384))
    lengths = list(itertools.accumulate(bits.i(3) for _ in range(count)))
    ends = [0, *itertools.accumulate(2 * length for length in lengths)]
    lanes = [Lane(bits.rest()[start:end]) for start, end in itertools.pairwise(ends)]
    present = vars(head) | {"flat": recipe.flat, "wavelet": not recipe.flat}
    present |= {"network": recipe.network, "avoided": head.avoided is not None}
    features.update(name for name, value in present.items() if value)

    mask = np.zeros(extent, np.int32)
    if head.specials:
        limits = 0, 16 * len(head.specials)
        mask = values_of(decode_band(recipes[0], recipes[0].tree, extent, limits, lanes), extent)
    limits = [16 * round(end / head.step) for end in (head.low, head.high)]
    limits, skipped = (limits, mask) if recipe.flat else ((LEAST, -LEAST - 1), None)
    bands = []

    def decode_node(node, lengths):
        if isinstance(node, tuple):
            axis, low, high = node
            halves = [
                [*lengths[:axis], (lengths[axis] + up) // 2, *lengths[axis + 1 :]] for up in (1, 0)
            ]
            return merge(decode_node(low, halves[0]), decode_node(high, halves[1]), axis)
        cells = {}
        if not empty[node.index]:
            cells = decode_band(recipe, node, lengths, limits, lanes, bands, skipped)
        bands.append((cells, lengths))
        return values_of(cells, lengths) * max((node.step * head.step + 2048) >> 12, 1)

    integers = decode_node(recipe.tree, extent).ravel()
    if not recipe.flat:
        integers = integers + clamp(0, head.low, head.high)
        correct(integers, recipe, head, lanes[row_lanes:])
    low_bits = Bits(bits.rest()[ends[-1] :])
    cells = [
        head.specials[entry - 1] if entry else cell_bits(integer, head, low_bits, dtype)
        for integer, entry in zip(integers.tolist(), mask.ravel().tolist(), strict=True)
    ]
    return np.array(cells, f"<u{dtype.itemsize}").view(dtype)


def decode_record(record, dtype, extent, recipes, version, features):
    bits = Bits(record)
    kind = ["stored", "constant", "packed", "coded"][bits.u(2)]
    features.add(kind)
    if kind == "coded":
        return decode_coded(bits, dtype, extent, recipes, version, features)
    if kind == "packed":
        planes = np.frombuffer(zstandard.decompress(bits.rest()), np.uint8)
        return planes.reshape(dtype.itemsize, -1).T.copy().view(dtype)
    return np.resize(np.frombuffer(bits.rest(), dtype), math.prod(extent))


def decode(stream, features):
    """The array. Adds to the set `features` the names of the format's parts that it met."""
    length, expected, mark = struct.unpack("<II4s", stream[-12:])
    bits = Bits(stream[-12 - length : -12])
    version = stream[4]
    assert (stream[:4], mark) == (b"\x89SHZ", b"SHZ.")
    assert version in (1, 2)
    assert (checksum(bits.data) + version - 1) % 2**32 == expected
    dtype = np.dtype("<f8" if bits.u(1) else "<f4")
    axes = [(bits.n(6), bits.n(6)) for _ in range(bits.u(2) + 1)]
    bits.at += 2 + 64 + 64 + 1
    if bits.u(1):
        bits.u(64)
    bits.at += version >= 2
    recipes = [read_recipe(bits) if bits.u(1) else None for _ in range(4)]

    kept = ([(1, 1)] * 4 + [axis for axis in axes if axis[0] != 1])[-4:]
    array = np.empty([length for length, _ in kept], dtype)
    ranges = [[slice(at, at + brick) for at in range(0, length, brick)] for length, brick in kept]
    start = 5
    for box in itertools.product(*ranges):
        record = stream[start : (start := start + bits.n(8))]
        assert checksum(record) == bits.u(32)
        extent = array[box].shape
        cells = decode_record(record, dtype, extent, recipes, version, features)
        array[box] = cells.reshape(extent)
    return array.reshape([length for length, _ in axes])
