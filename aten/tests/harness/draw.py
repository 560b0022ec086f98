"""The seeded source of shapes, tensors and options that a generator of cases draws from."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

import numpy as np
import torch

from harness.calls import OMIT
from harness.operands import (
    DTYPES,
    FLOATS,
    INTEGERS,
    Json,
    Operand,
    SparseOperand,
    contiguous_strides,
    values,
)

T = TypeVar("T")

# Seeds from here on are the fuzzer's, which seldom draws a large shape.
FIRST_FUZZ_SEED = 1_000_000

_DTYPE_WEIGHTS = {torch.float32: 7, torch.float64: 4, torch.int64: 2}
_SMALL_SIZES = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5)
_VECTOR_SIZES = (7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 67, 129)
# Each has enough elements for two threads.
_LARGE_SHAPES = ([70001], [2, 65537], [65539, 2], [259, 263], [3, 150, 151], [5, 9, 37, 41])
_LAYOUTS = ("contiguous",) * 6 + ("permuted", "permuted", "sliced", "padded", "expanded", "offset")
_SPECIALS = (math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, -1.0)
_EXTREMES = (1e30, -1e30, 1e-30, -1e-30, 1e-6, -1e-6, 30.5, -30.5, 100.0, -100.0, 1e4, -1e4)
_INTEGER_LIMITS = {dtype: (torch.iinfo(dtype).min, torch.iinfo(dtype).max) for dtype in INTEGERS}


class Draw:
    def __init__(self, op: str, seed: int, stream: Random) -> None:
        self.op = op  # With its overload: "add.Tensor".
        self.seed = seed
        self._uniform = stream.random

    # Numbers and choices.

    def flag(self, chance: float = 0.5) -> bool:
        return self._uniform() < chance

    def rarely(self) -> bool:
        """The chance at which to make an argument invalid."""
        return self._uniform() < 0.03

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + int(self._uniform() * (high - low + 1))

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def real(self, low: float, high: float) -> float:
        return round(low + self._uniform() * (high - low), 3)

    def choice(self, *items: T) -> T:
        return items[int(self._uniform() * len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._uniform())

    def maybe(self, value: T, chance: float = 0.5) -> T | None:
        """The value, or else None."""
        return value if self.flag(chance) else None

    def optional(self, value: Any, chance: float = 0.5) -> Any:
        """The value, or else the argument's default."""
        return value if self.flag(chance) else OMIT

    def scalar(self, dtype: torch.dtype | None = None, special: float = 0.1) -> bool | int | float:
        """A number, mostly of the dtype's category. `special` is the chance of an awkward one."""
        if dtype is None or self.flag(0.15):
            dtype = self.choice(torch.float32, torch.float32, torch.int64, torch.int64, torch.bool)
        if dtype == torch.bool:
            return self.flag()
        if not dtype.is_floating_point:
            return self.choice(300, -300, 2**40) if self.flag(special) else self.integer(-3, 5)
        if self.flag(special):
            return self.choice(*_SPECIALS)
        return self.real(-3, 3) if self.flag(0.7) else self.integer(-4, 6) / 2

    def dtype(self, among: Sequence[torch.dtype] = DTYPES) -> torch.dtype:
        """Favours float32, float64 and int64."""
        while True:
            dtype = self.choice(*among)
            if self._uniform() * 7 < _DTYPE_WEIGHTS.get(dtype, 1):
                return dtype

    def float_dtype(self) -> torch.dtype:
        """A floating dtype, but rarely one that is not."""
        return self.dtype(DTYPES[4:] if self.rarely() else FLOATS)

    def dtype_beside(self, dtype: torch.dtype, chance: float = 0.25) -> torch.dtype:
        """The same dtype, or with this chance any other."""
        return self.dtype() if self.flag(chance) else dtype

    def memory_format(self, rank: int) -> torch.memory_format:
        """Mostly one that suits the rank."""
        last = {4: [torch.channels_last] * 2, 5: [torch.channels_last_3d] * 2}.get(rank, [])
        if self.rarely():
            return self.choice(torch.channels_last, torch.channels_last_3d)
        return self.choice(torch.contiguous_format, torch.preserve_format, *last)

    # Shapes and dims.

    def large(self) -> bool:
        """The chance at which to make a case large enough for threads."""
        return self.flag(0.03 if self.seed < FIRST_FUZZ_SEED else 0.0005)

    def size(self, empty: bool = True) -> int:
        """A small size, sometimes one around a vector's width, or rarely 0."""
        if empty and self.rarely():
            return 0
        return self.choice(*_VECTOR_SIZES) if self.flag(0.15) else self.choice(*_SMALL_SIZES)

    def shape(
        self, min_rank: int = 0, max_rank: int = 4, *, empty: bool = True, large: bool = True
    ) -> list[int]:
        if large and max_rank > 0 and self.large():
            shape = self.choice(*[shape for shape in _LARGE_SHAPES if len(shape) <= max_rank])
            return [1] * (min_rank - len(shape)) + shape
        rank = self.integer(min_rank, max_rank)
        if rank == 0 and self.flag():
            rank = self.integer(0, max_rank)
        shape = [self.choice(*_SMALL_SIZES) for _ in range(rank)]
        if rank and self.flag(0.3):
            dim = self.integer(0, rank - 1) if self.flag() else rank - 1
            shape = [min(size, 3) for size in shape]
            shape[dim] = self.choice(*_VECTOR_SIZES)
        if rank and empty and self.flag(0.06):
            shape[self.integer(0, rank - 1)] = 0
        return shape

    def broadcastable(self, shape: Sequence[int]) -> list[int]:
        """A shape that expands to this one, but rarely one that does not."""
        if self.rarely():
            return [*shape[:-1], shape[-1] + 2] if shape else [2]
        if self.flag(0.55):
            return list(shape)
        return [1 if self.flag(0.3) else size for size in shape[self.integer(0, len(shape)) :]]

    def dim(self, rank: int) -> int:
        """A dim, counted from either end, that is rarely out of range."""
        rank = max(rank, 1)
        return self.choice(rank, -rank - 1) if self.rarely() else self.integer(-rank, rank - 1)

    def dims(self, rank: int, min_count: int = 0) -> list[int]:
        """Distinct dims in any order; rarely with one more, which may repeat or be out of range."""
        rank = max(rank, 1)
        dims = self.shuffled(range(rank))[: self.integer(min_count, rank)]
        dims = [dim - rank if self.flag(0.3) else dim for dim in dims]
        return [*dims, self.integer(-rank - 1, rank)] if self.rarely() else dims

    def layout(self, shape: Sequence[int], kind: str | None = None) -> tuple[list[int], int]:
        """Strides and an offset. `kind` is "channels_last" or one of _LAYOUTS."""
        rank = len(shape)
        if kind is None:
            kind = "channels_last" if rank >= 4 and self.flag(0.2) else self.choice(*_LAYOUTS)
        if kind in ("contiguous", "offset") or rank == 0:
            return contiguous_strides(shape), self.integer(1, 5) if kind == "offset" else 0
        order = list(range(rank))
        if kind == "channels_last":
            order = [0, *order[2:], 1][:rank]
        elif kind == "permuted":
            order = self.shuffled(order) if rank > 2 else order[::-1]
        elif kind not in _LAYOUTS:
            raise ValueError(f"unknown layout {kind}")
        odd_dim = self.integer(0, rank - 1)
        strides = [0] * rank
        step = 1
        for dim in reversed(order):
            if dim == odd_dim and kind == "expanded":
                continue
            strides[dim] = step * (2 if dim == odd_dim and kind == "sliced" else 1)
            step = strides[dim] * (max(shape[dim], 1) + (kind == "padded" and dim == rank - 1))
        return strides, self.integer(0, 2) if kind in ("sliced", "padded") else 0

    # Tensors.

    def tensor(
        self,
        shape: Sequence[int] | None = None,
        dtype: torch.dtype | None = None,
        low: float = -4,
        high: float = 4,
        *,
        special: float = 0.1,
        extreme: float = 0,
        specials: Sequence[float] = (),
        ties: float = 0.15,
        layout: str | None = None,
        grad: bool = True,
    ) -> Operand:
        """Uniform values in [low, high], with random strides unless `layout` names them.

        Args:
          special: The chance that a floating tensor has some of NaN, infinities, zeros and ones.
          extreme: The chance of huge and tiny floats, or of an integer dtype's limits.
          specials: Values to mix in, such as an operator's kinks.
          ties: The chance that floats are multiples of 0.5, so that many are equal.
          grad: False if the tensor must never require grad.
        """
        shape = self.shape() if shape is None else shape
        dtype = self.dtype() if dtype is None else dtype
        recipe: Json = {"seed": self.integer(0, 9999)}
        mixed_in = list(specials)
        if dtype.is_floating_point:
            recipe["range"] = [low, high]
            if self.flag(ties) and math.ceil(2 * low) < math.floor(2 * high):
                recipe["range"] = [math.ceil(2 * low) / 2, math.floor(2 * high) / 2 + 0.5]
                recipe["step"] = 0.5
            if self.flag(special):
                mixed_in += _SPECIALS if self.flag() else [self.choice(*_SPECIALS[:5])]
            if self.flag(extreme):
                mixed_in += _EXTREMES
        elif dtype == torch.bool:
            recipe.update(range=[0, 2], step=1)
            mixed_in = []
        else:
            least, most = _INTEGER_LIMITS[dtype]
            first = max(math.ceil(low), least)
            recipe.update(range=[first, max(min(math.floor(high), most), first) + 1], step=1)
            mixed_in = [int(value) for value in mixed_in if least <= value <= most]
            if self.flag(extreme):
                mixed_in += [least, most, least + 1, most // 2]
        if mixed_in:
            recipe["specials"] = np.array(mixed_in, float if dtype.is_floating_point else np.int64)
            recipe["every"] = self.choice(2, 5, max(math.prod(shape) // 2, 3))
        return Operand(dtype, shape, *self.layout(shape, layout), recipe, grad)

    def like(self, other: Operand, low: float = -4, high: float = 4, **options: Any) -> Operand:
        """Another tensor of the same shape and dtype. Takes the options of `tensor`."""
        return self.tensor(other.shape, other.dtype, low, high, **options)

    def operands(
        self, count: int, dtype: torch.dtype | None = None, **options: Any
    ) -> list[Operand]:
        """Tensors that broadcast together, sometimes of mixed dtypes. Options as for `tensor`."""
        shape = self.shape()
        dtype = self.dtype() if dtype is None else dtype
        first = self.tensor(
            shape if self.flag(0.7) else self.broadcastable(shape), dtype, **options
        )
        return [first] + [
            self.tensor(self.broadcastable(shape), self.dtype_beside(dtype), **options)
            for _ in range(count - 1)
        ]

    def mask(self, shape: Sequence[int], chance: float = 0.5) -> Operand:
        """Bools that are true with this chance, which is below 1."""
        recipe = {"seed": self.integer(0, 9999), "range": [0, 1 / (1 - chance)], "step": 1}
        return Operand(torch.bool, shape, *self.layout(shape), recipe)

    def indices(
        self,
        shape: Sequence[int],
        size: int,
        dtype: torch.dtype = torch.int64,
        *,
        negative: bool = False,
        invalid: bool = True,
    ) -> Operand:
        """Indices into a dim of this size, with repeats. If `invalid`, a few may be outside it."""
        outside = [self.choice(size, -size - 1)] if invalid and self.rarely() else []
        return self.tensor(shape, dtype, -size if negative else 0, size - 1, specials=outside)

    def distinct_indices(
        self, shape: Sequence[int], size: int, dtype: torch.dtype = torch.int64
    ) -> Operand:
        """Contiguous indices of which any `size` in a row are distinct."""
        size = max(size, 1)
        step = self.integer(1, size)
        while math.gcd(step, size) != 1:
            step += 1
        return self.ramp(shape, dtype, self.integer(0, size - 1), step, size)

    def ramp(
        self,
        shape: Sequence[int],
        dtype: torch.dtype = torch.int64,
        start: int = 0,
        step: int = 1,
        modulus: int = 2**62,
    ) -> Operand:
        """Contiguous, with (start + i * step) % modulus at i. None of these may be negative."""
        recipe = {"ramp": [start, step, modulus]}
        return Operand(dtype, shape, contiguous_strides(shape), 0, recipe)

    def values(self, data: Any, dtype: torch.dtype | None = None, grad: bool = True) -> Operand:
        """The given elements, with random strides."""
        tensor = torch.as_tensor(data, dtype=dtype)
        kind = self.choice("contiguous", "contiguous", "permuted", "sliced", "offset")
        strides, offset = self.layout(tensor.shape, kind)
        return values(tensor, strides=strides, offset=offset, grad=grad)

    def sparse(
        self, shape: Sequence[int], dtype: torch.dtype, sparse_rank: int | None = None
    ) -> SparseOperand:
        """A COO tensor of at least one dim, coalesced or with repeated indices."""
        sparse_rank = self.integer(1, len(shape)) if sparse_rank is None else sparse_rank
        count = 0 if 0 in shape[:sparse_rank] else self.integer(0, 6)
        rows = [self.integers(count, 0, size - 1) for size in shape[:sparse_rank]]
        entries = self.tensor([count, *shape[sparse_rank:]], dtype, special=0, layout="contiguous")
        return SparseOperand(values(rows, torch.int64), entries, shape, self.flag())
