"""A call's arguments, matched with the operator's declaration and spelled for each library."""

import math
from typing import Any

import torch

from harness.calls import GENERATOR, OMIT, Call
from harness.operands import Json, Operand, SparseOperand
from harness.schema import OPTION_TYPES, Declaration

Input = Operand | SparseOperand


def _spell(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, torch.dtype | torch.memory_format | torch.layout | torch.device):
        return str(value).removeprefix("torch.")
    return value


class Binding:
    def __init__(self, declared: Declaration, call: Call) -> None:
        self.inputs: list[Input] = []  # A tensor that is passed twice is here once.
        self.encoded: Json = {}  # For the runner, with each tensor as its place in `inputs`.
        self._plain: dict[str, Any] = {}
        self._tensors: dict[str, int | list[int]] = {}
        self._generators: list[str] = []

        types = declared.types
        if len(call.positional) > len(types):
            raise TypeError(f"too many arguments for {list(types)}")
        if "Options" in types.values():
            types = types | OPTION_TYPES
        for name, value in (dict(zip(types, call.positional, strict=False)) | call.named).items():
            if name not in types:
                raise TypeError(f"no argument is named {name}: there are {list(types)}")
            if value is not OMIT:
                self._bind("dtype" if types[name] == "Options" else name, types[name], value)

    def _place(self, operand: Input | None) -> int:
        if operand is None:
            return -1
        if not isinstance(operand, Input):
            raise TypeError(f"expected a tensor from Draw or values(), got {operand!r}")
        if operand not in self.inputs:
            self.inputs.append(operand)
        return self.inputs.index(operand)

    def _bind(self, name: str, type_name: str, value: Any) -> None:
        if value is None:
            self.encoded[name] = self._plain[name] = None
        elif type_name.startswith("Tensor"):
            places = [*map(self._place, value)] if "[" in type_name else self._place(value)
            self.encoded[name] = self._tensors[name] = places
        elif value is GENERATOR:
            self.encoded[name] = True
            self._generators.append(name)
        elif "[" in type_name:
            # C++ makes one number a list of one, where Python would repeat it.
            items = [value] if isinstance(value, int | float) else list(value)
            self._plain[name] = items
            self.encoded[name] = [*map(float if type_name.startswith("float") else int, items)]
        else:
            self._plain[name] = value
            self.encoded[name] = _spell(value)

    def arguments(self, tensors: list[torch.Tensor], seed: int) -> dict[str, Any]:
        """For libtorch, by name."""
        arguments = dict(self._plain)
        for name, places in self._tensors.items():
            if isinstance(places, int):
                arguments[name] = tensors[places]
            else:
                arguments[name] = [None if place < 0 else tensors[place] for place in places]
        for name in self._generators:
            arguments[name] = torch.Generator().manual_seed(seed + 1)
        return arguments

    def place_of(self, name: str) -> int:
        place = self._tensors[name]
        assert isinstance(place, int)
        return place
