"""Decompositions, solvers and the cross product, on matrices that are well conditioned."""

import math

import torch

from harness import Call, Draw, Family, values
from harness.operands import Operand

cases = Family(tolerance=10)


def side(g: Draw) -> int:
    return g.choice(9, 17, 35) if g.flag(0.1) else g.integer(0 if g.flag(0.2) else 1, 5)


def batch_shape(g: Draw) -> list[int]:
    return g.choice([], [], [], [1], [2], [3], [2, 2], [0] if g.flag(0.3) else [])


def dtype_of(g: Draw) -> torch.dtype:
    return g.dtype() if g.rarely() else g.choice(torch.float32, torch.float64)


def dominant(g: Draw, shape: list[int]) -> torch.Tensor:
    """Matrices with ones on the diagonal, plus noise that is too small to make them singular."""
    noise = g.tensor(shape, torch.float64, -1, 1, special=0, ties=0, layout="contiguous").build()
    return torch.eye(shape[-2], shape[-1]) + noise * (0.3 / math.sqrt(max(*shape[-2:], 1)))


def full_rank(g: Draw, rows: int, cols: int) -> Operand:
    """The leading square's rows are shuffled and scaled, so that pivots and signs vary."""
    matrices = dominant(g, [*batch_shape(g), rows, cols])
    square = min(rows, cols)
    order = [*g.shuffled(range(square)), *range(square, rows)]
    scales = torch.tensor([g.choice(-1, 1) * g.real(0.8, 1.3) for _ in order])
    return g.values(matrices[..., order, :] * scales[:, None], dtype_of(g))


@cases.of("linalg_qr", count=50)
def qr(g: Draw) -> Call:
    mode = "raw" if g.rarely() else g.choice("reduced", "complete", "r")
    return Call(full_rank(g, side(g), side(g)), g.optional(mode))


@cases.of("linalg_lu_factor", count=30)
def lu_factor(g: Draw) -> Call:
    return Call(full_rank(g, side(g), side(g)), g.optional(not g.rarely()))


cases.one("linalg_lu_factor", Call(values(torch.ones(0, 2, 2)), False))


@cases.of("linalg_inv inverse linalg_det det", count=15)
def square(g: Draw) -> Call:
    rows = side(g)
    return Call(full_rank(g, rows, rows + g.rarely()))


for op in ("linalg_inv", "linalg_det", "linalg_lu_factor", "linalg_cholesky"):
    for singular in ([[1.0, 2.0], [2.0, 4.0]], [[0.0]], [[[2.0]], [[0.0]]]):
        cases.one(op, Call(values(singular)), finite_differences=[])


# The gradient is symmetric, although only one triangle is read.
@cases.of("linalg_cholesky", count=30, finite_differences=[])
def cholesky(g: Draw) -> Call:
    rows = side(g)
    root = dominant(g, [*batch_shape(g), rows, rows])
    matrices = root @ root.mT * (-1 if g.rarely() else 2)
    return Call(g.values(matrices, dtype_of(g)), g.optional(g.flag()))


@cases.of("linalg_solve_triangular", count=50)
def solve_triangular(g: Draw) -> Call:
    rows, batch, dtype, left = side(g), batch_shape(g), dtype_of(g), g.flag()
    triangle = dominant(g, [*g.broadcastable(batch), rows, rows]) * g.choice(-1.5, 0.8)
    shape = [rows + g.rarely(), side(g)][:: 1 if left else -1]
    known = g.tensor(g.broadcastable(batch) + shape, dtype, special=0)
    return Call(g.values(triangle, dtype), known, g.flag(), left, g.optional(g.flag()))


@cases.of("lu_unpack", count=30)
def lu_unpack(g: Draw) -> Call:
    batch, rows, cols = batch_shape(g), side(g), side(g)
    pivots = g.tensor(
        [*batch, min(rows, cols)],
        torch.int64 if g.rarely() else torch.int32,
        1 - g.rarely(),
        rows,
        layout="contiguous",
    )
    packed = g.tensor([*batch, rows, cols], dtype_of(g))
    return Call(packed, pivots, g.optional(g.flag()), g.optional(g.flag()))


@cases.of("linalg_cross cross", count=25, tolerance=2)
def cross(g: Draw) -> Call:
    dtype, shape = g.dtype(), g.shape(0, 3, large=False)
    dim = g.integer(0, len(shape))
    other = [1 if g.flag(0.2) else size for size in shape]
    shape.insert(dim, 3 + g.rarely())
    other.insert(dim, 3)
    return Call(
        g.tensor(shape, dtype, -2, 2),
        g.tensor(other, g.dtype_beside(dtype, 0.03), -2, 2),
        g.optional(g.choice(dim, dim - len(shape)), 0.85),
    )
