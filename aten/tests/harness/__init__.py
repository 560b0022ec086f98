"""What a family's module in aten/tests/cases imports. docs/testing.md describes it."""

import os

# libtorch reads this when it is loaded. Its warnings would bury the reports.
os.environ["TORCH_CPP_LOG_LEVEL"] = "ERROR"

from harness.calls import GENERATOR, OMIT, THROWS, Call, Checks
from harness.draw import Draw
from harness.family import Family
from harness.operands import DTYPES, FLOATS, INTEGERS, Operand, SparseOperand, values

__all__ = [
    "DTYPES",
    "FLOATS",
    "GENERATOR",
    "INTEGERS",
    "OMIT",
    "THROWS",
    "Call",
    "Checks",
    "Draw",
    "Family",
    "Operand",
    "SparseOperand",
    "values",
]
