"""A family's generators of cases."""

import importlib
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Unpack

import torch

from harness.calls import Call, Checks
from harness.draw import Draw
from harness.operands import DTYPES
from harness.schema import declaration

Generate = Callable[[Draw], Call]
Extras = Callable[[Draw], dict[str, Any]]

DEFAULT_COUNT = 20


@dataclass(frozen=True)
class Source:
    """The cases of one operator from one generator. Each seed gives one case."""

    op: str
    label: str
    generate: Generate
    count: int  # The table has the seeds below this.
    checks: Checks
    is_fuzzed: bool

    def case_id(self, seed: int) -> str:
        return f"{self.op}/{self.label}/{seed}"

    def draw(self, seed: int) -> Draw:
        return Draw(
            self.op, seed, Random(zlib.crc32(f"{self.op}/{self.label}".encode()) << 64 | seed)
        )


class Family:
    """`ops` is a list of names with their overloads, separated by spaces: "add.Tensor exp"."""

    def __init__(self, **checks: Unpack[Checks]) -> None:
        self.sources: list[Source] = []
        self._checks = checks

    def _add(
        self, ops: str, label: str, generate: Generate, count: int, checks: Checks, is_fuzzed: bool
    ) -> None:
        for op in ops.split():
            taken = sum(s.op == op and s.label.split("+")[0] == label for s in self.sources)
            unique = f"{label}+{taken}" if taken else label
            self.sources.append(
                Source(op, unique, generate, count, self._checks | checks, is_fuzzed)
            )

    def of(
        self, ops: str, count: int = DEFAULT_COUNT, fuzz: bool = True, **checks: Unpack[Checks]
    ) -> Callable[[Generate], Generate]:
        """Decorates a generator. The table holds `count` of its cases for each operator."""

        def register(generate: Generate) -> Generate:
            self._add(ops, generate.__name__.strip("<>"), generate, count, checks, fuzz)
            return generate

        return register

    def one(self, ops: str, call: Call, **checks: Unpack[Checks]) -> None:
        """A single, explicit case."""
        self._add(ops, "one", lambda _: call, 1, checks, is_fuzzed=False)

    def unary(
        self,
        ops: str,
        low: float = -4,
        high: float = 4,
        *,
        dtypes: Sequence[torch.dtype] = DTYPES,
        specials: Sequence[float] = (),
        extreme: float = 0.15,
        extras: Extras = lambda _: {},
        count: int = DEFAULT_COUNT,
        **checks: Unpack[Checks],
    ) -> None:
        """Element-wise on one tensor. `extras` draws any further arguments, by name."""

        def unary(g: Draw) -> Call:
            dtype = g.dtype(dtypes)
            kinks = specials if g.flag() else ()
            tensor = g.tensor(None, dtype, low, high, special=0.3, extreme=extreme, specials=kinks)
            return Call(tensor, **extras(g))

        self.of(ops, count, **checks)(unary)

    def binary(
        self,
        ops: str,
        low: float = -4,
        high: float = 4,
        *,
        dtypes: Sequence[torch.dtype] = DTYPES,
        extreme: float = 0.1,
        extras: Extras = lambda _: {},
        count: int = DEFAULT_COUNT,
        **checks: Unpack[Checks],
    ) -> None:
        """Element-wise on two operands, each a tensor or a number as the overload declares."""

        def binary(g: Draw) -> Call:
            operands: list[Any] = g.operands(
                2, g.dtype(dtypes), low=low, high=high, special=0.2, extreme=extreme, ties=0.3
            )
            types = list(declaration(g.op).types.values())
            for index in (0, 1):
                if types[index].startswith("Scalar"):
                    operands[index] = g.scalar(operands[1 - index].dtype)
            return Call(*operands, **extras(g))

        self.of(ops, count, **checks)(binary)


def load_sources(family: str) -> list[Source]:
    cases: Family = importlib.import_module(f"cases.{family}").cases
    return cases.sources
