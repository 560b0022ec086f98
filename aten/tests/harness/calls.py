"""One call of an operator, and what to check about it."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, Self, TypedDict, Unpack


class Marker(Enum):
    OMIT = "Leaves an argument at its default."
    GENERATOR = "A new generator, with a seed of its own."
    THROWS = "The expected outcome of a call that must throw."


OMIT, GENERATOR, THROWS = Marker.OMIT, Marker.GENERATOR, Marker.THROWS


class Checks(TypedDict, total=False):
    """Changes to the default checks. docs/testing.md describes each."""

    tolerance: float
    gradient_tolerance: float
    relative: bool
    values: bool
    strides: bool
    aliases: bool
    outputs: Sequence[int]
    gradients: bool
    finite_differences: Sequence[int]
    in_place: bool
    out: bool
    casts_out: bool
    layout_matters: bool
    same_bits: bool
    error_class: bool
    differs: str
    expect: Any


class Call:
    """Arguments by position or name, as in the schema. `dtype=` and `layout=` fill its Options."""

    def __init__(self, /, *positional: Any, **named: Any) -> None:
        self.positional = positional
        self.named = named
        self.checks: Checks = {}

    def check(self, **checks: Unpack[Checks]) -> Self:
        """Changes the checks of this call alone."""
        self.checks.update(checks)
        return self
