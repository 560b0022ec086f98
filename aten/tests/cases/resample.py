"""Resizing images, and sampling them at given points."""

import torch

from harness import Call, Draw, Family

cases = Family(tolerance=4)

UPSAMPLERS = [
    f"upsample_{name}"
    for name in (
        "nearest1d",
        "nearest2d",
        "nearest3d",
        "linear1d",
        "bilinear2d",
        "trilinear3d",
        "bicubic2d",
    )
]


@cases.of(" ".join(UPSAMPLERS + [f"{name}.vec" for name in UPSAMPLERS]))
def upsample(g: Draw) -> Call:
    rank = int(g.op.removesuffix(".vec")[-2])
    extent = g.integers(rank + g.rarely(), 1, 6)
    dtype = torch.uint8 if "nearest" in g.op and g.flag(0.15) else g.float_dtype()
    self = g.tensor(
        [g.integer(0 if g.rarely() else 1, 2), g.choice(1, 3, 4, 9), *extent], dtype, special=0
    )
    size = g.integers(rank, 0 if g.rarely() else 1, 9)
    corners = [] if "nearest" in g.op else [g.flag()]
    if not g.op.endswith(".vec"):
        return Call(self, size, *corners)
    factors = [g.choice(0.5, 1.0, 1.7, 2.0, 3.0) for _ in range(rank)]
    by_size = g.flag()
    return Call(
        self, size if by_size else None, *corners, None if by_size != g.rarely() else factors
    )


@cases.of("grid_sampler grid_sampler_2d", count=60, tolerance=16)
def grid_sampler(g: Draw) -> Call:
    rank = 3 if g.op == "grid_sampler" and g.flag(0.3) else 2
    batch, dtype = g.integer(1, 2), g.choice(torch.float32, torch.float64)
    self = g.tensor([batch, g.integer(1, 3), *g.integers(rank, 1, 5)], dtype, special=0)
    grid_shape = [batch, *g.integers(rank, 1, 4), rank + g.rarely()]
    grid = g.tensor(grid_shape, dtype, -1.6, 1.6, special=0, ties=0)
    return Call(self, grid, g.integer(0, 2), g.integer(0, 2), g.flag())
