"""Operators that build a new tensor from rearranged elements."""

from harness import Call, Draw, Family

cases = Family(tolerance=0)


@cases.of("cat concat concatenate", count=50)
def cat(g: Draw) -> Call:
    shape, dtype = g.shape(0 if g.rarely() else 1), g.dtype()
    dim = g.dim(len(shape))
    parts = []
    for _ in range(g.integer(0 if g.rarely() else 1, 4)):
        sizes = list(shape)
        if sizes:
            sizes[(dim + g.rarely()) % len(sizes)] = g.integer(0, 4)
        parts.append(g.tensor([0] if g.rarely() else sizes, g.dtype() if g.flag(0.15) else dtype))
    return Call(parts, dim)


@cases.of("stack hstack vstack", count=40)
def stack(g: Draw) -> Call:
    shape, dtype = g.shape(), g.dtype()
    parts = [
        g.tensor(g.shape(large=False) if g.rarely() else shape, g.dtype() if g.flag(0.1) else dtype)
        for _ in range(g.integer(1, 3))
    ]
    return Call(parts, g.optional(g.dim(len(shape) + 1))) if g.op == "stack" else Call(parts)


@cases.of("repeat tile", count=40)
def repeat(g: Draw) -> Call:
    self = g.tensor(g.shape(large=False))
    count = max(self.rank + g.choice(0, 0, 0, 1, -1), 0)
    return Call(self, g.integers(count, -1 if g.rarely() else g.choice(0, 1, 1), 3))


@cases.of("flip", count=50)
def flip(g: Draw) -> Call:
    self = g.tensor()
    return Call(self, g.dims(self.rank))


@cases.of("roll", count=40)
def roll(g: Draw) -> Call:
    self = g.tensor()
    dims = g.dims(self.rank)
    return Call(self, g.integers(max(len(dims), 1) + g.rarely(), -9, 9), dims)


@cases.of("tril triu diag", count=40)
def triangle(g: Draw) -> Call:
    ranks = (1, 2) if g.op == "diag" else (2, 4)
    shape = g.shape(large=False) if g.rarely() else g.shape(*ranks, large=False)
    return Call(g.tensor(shape), g.optional(g.integer(-4, 4)))


@cases.of("diag_embed", count=40)
def diag_embed(g: Draw) -> Call:
    self = g.tensor(g.shape(0 if g.rarely() else 1, 3, large=False))
    dims = [g.optional(g.dim(self.rank + 1)) for _ in range(2)]
    return Call(self, g.optional(g.integer(-2, 2)), *dims)


@cases.of("select_scatter", count=30, strides=False)
def select_scatter(g: Draw) -> Call:
    self = g.tensor(g.shape(1))
    dim = g.integer(0, self.rank - 1)
    part = self.shape[:dim] + self.shape[dim + 1 :] + [1] * g.rarely()
    return Call(self, g.tensor(part, self.dtype), dim, g.dim(self.shape[dim]))


@cases.of("slice_scatter", count=30, strides=False)
def slice_scatter(g: Draw) -> Call:
    self = g.tensor(g.shape(1))
    dim = g.integer(0, self.rank - 1)
    start, end, step = g.maybe(g.integer(-3, 3)), g.maybe(g.integer(-2, 6)), g.integer(1, 3)
    part = list(self.shape)
    part[dim] = len(range(part[dim])[start:end:step]) + g.rarely()
    return Call(self, g.tensor(part, self.dtype), dim, start, end, step)


@cases.of("pixel_shuffle pixel_unshuffle", count=30)
def pixel_shuffle(g: Draw) -> Call:
    factor = g.integer(1, 3)
    scales = [factor**2, 1, 1] if g.op == "pixel_shuffle" else [1, factor, factor]
    image = [scale * g.integer(1, 3) + g.rarely() for scale in scales]
    batch = g.integers(g.integer(0, 2), 1, 3)
    # libtorch refuses five dims that look channels-last. Taper takes any strides.
    self = g.tensor(batch + image, layout="contiguous" if len(batch) == 2 else None)
    return Call(self, factor - g.rarely())


@cases.of("pad_sequence", count=30)
def pad_sequence(g: Draw) -> Call:
    features, dtype = g.shape(0, 2, large=False), g.dtype()
    sequences = [g.tensor([g.integer(0, 5), *features], dtype) for _ in range(g.integer(1, 4))]
    side = g.optional("middle" if g.rarely() else g.choice("left", "right"))
    return Call(sequences, g.optional(g.flag()), g.optional(g.real(0, 9)), side)
