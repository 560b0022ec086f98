"""Derives the polynomials of the vector maths and prints coefficients.h. Needs mpmath.

python aten/cpu/math/fit_coefficients.py > aten/cpu/math/coefficients.h && tools/format
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-not-found,import-untyped,unused-ignore]

Real = Any
Function = Callable[[Real], Real]


@dataclass(frozen=True)
class Polynomial:
    """A polynomial of `terms` coefficients that approximates `function` on [low, high]."""

    function: Function
    low: Real
    high: Real
    terms: int

    def fit(self) -> list[Real]:
        """Least relative squares on Chebyshev nodes, which comes close to the minimax fit."""
        count = 4 * self.terms
        middle, radius = (self.low + self.high) / 2, (self.high - self.low) / 2
        nodes = [middle + radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count)]
        values = [self.function(x) for x in nodes]
        rows = [[x**k / y for k in range(self.terms)] for x, y in zip(nodes, values, strict=True)]
        return list(mp.qr_solve(mp.matrix(rows), mp.ones(count, 1))[0])


def of_square(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def scaled_erfc(pivot: int) -> Function:
    def function(t: Real) -> Real:
        x = pivot * (1 + t) / (1 - t)
        return mp.erfc(x) * mp.exp(x * x) * (x + pivot)

    return function


def erfinv_ratio(w: Real) -> Real:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


def polynomials(single: bool) -> dict[str, tuple[str, Polynomial]]:
    """Maps each name to the formula that its polynomial P serves, and to P."""
    half_ln2, quarter_pi, root2 = mp.ln2 / 2 * 1.001, mp.pi / 4 * 1.02, mp.sqrt(2)
    pivot, erfc_limit = 2, 10.1 if single else 27.3
    return {
        "kExp": (
            "exp(r) = 1 + r + r^2 P(r)",
            Polynomial(
                lambda r: (mp.expm1(r) - r) / r**2, -half_ln2, half_ln2, 5 if single else 10
            ),
        ),
        "kLog": (
            "log(1 + f) = f + f^2 P(f)",
            Polynomial(lambda f: (mp.log1p(f) - f) / f**2, 1 / root2 - 1, root2 - 1, 9),
        )
        if single
        else (
            "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)",
            Polynomial(
                of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
                0,
                ((root2 - 1) / (root2 + 1)) ** 2,
                7,
            ),
        ),
        "kSin": (
            "sin(r) = r + r^3 P(r^2)",
            Polynomial(
                of_square(lambda r: (mp.sin(r) - r) / r**3), 0, quarter_pi**2, 3 if single else 6
            ),
        ),
        "kCos": (
            "cos(r) = 1 + r^2 P(r^2)",
            Polynomial(
                of_square(lambda r: (mp.cos(r) - 1) / r**2), 0, quarter_pi**2, 4 if single else 7
            ),
        ),
        "kErf": (
            "erf(x) = x + x P(x^2) for |x| < 1",
            Polynomial(of_square(lambda x: mp.erf(x) / x), 0, mp.mpf(1), 7 if single else 13),
        ),
        "kErfc": (
            f"erfc(x) = exp(-x^2) P((x - {pivot}) / (x + {pivot})) / (x + {pivot})",
            Polynomial(
                scaled_erfc(pivot),
                -1,
                mp.mpf(erfc_limit - pivot) / (erfc_limit + pivot),
                11 if single else 26,
            ),
        ),
        "kErfinvCentre": (
            "erfinv(x) = x P(w - 2) for w = -log(1 - x^2) < 4",
            Polynomial(lambda t: erfinv_ratio(t + 2), -2, mp.mpf(2), 9 if single else 20),
        ),
        "kErfinvTail": (
            f"erfinv(x) = x P(sqrt(w) - {3 if single else 4}) for w >= 4",
            Polynomial(lambda t: erfinv_ratio((t + 3) ** 2), -1, mp.mpf(1), 12)
            if single
            else Polynomial(lambda t: erfinv_ratio((t + 4) ** 2), -2, mp.mpf(2.01), 36),
        ),
    }


def split(value: Real, bits: list[int]) -> list[Real]:
    """Terms of the given precisions whose sum approaches `value`."""
    parts: list[Real] = []
    for precision in bits:
        rest = value - sum(parts)
        with mp.workprec(precision):
            parts.append(+rest)
    return parts


def sums(single: bool) -> dict[str, tuple[str, list[Real]]]:
    full, short = (24, 12) if single else (53, 32)
    log10_head = mp.fadd(mp.log10(2), 0, prec=short, rounding="d")
    return {
        "kLn2": ("An exponent times the first term is exact", split(+mp.ln2, [short, full])),
        "kLog10Of2": ("Likewise, with both terms positive", [log10_head, mp.log10(2) - log10_head]),
        "kHalfPiFused": ("For fused multiply-add", split(mp.pi / 2, [full] * 3)),
        "kHalfPi": (
            f"Multiples of the leading terms below 2^{full - short} are exact",
            split(mp.pi / 2, [short] * 3 + [full]),
        ),
    }


def literals(values: list[Real], single: bool) -> str:
    if not single:
        return "{" + ", ".join(repr(float(value)) for value in values) + "}"
    return "{" + ", ".join(f"{float(split(value, [24])[0]):.8e}F" for value in values) + "}"


def print_coefficients(single: bool) -> None:
    name = "float" if single else "double"
    arrays = {key: (text, p.fit()) for key, (text, p) in polynomials(single).items()}
    arrays["kErf"][1][0] -= 1
    print(f"template <>\nstruct Coefficients<{name}> {{")
    for key, (text, values) in (arrays | sums(single)).items():
        print(f"// {text}.\nstatic constexpr {name} {key}[] = {literals(values, single)};")
    print("};\n")


def print_pieces(name: str, function: Function, count: int, width: float, terms: int) -> None:
    """Piece k of an odd function is a polynomial in x - k * width."""
    radius = mp.mpf(width) / 2
    pieces = [[mp.mpf(0), *Polynomial(lambda r: function(r) / r, 0, radius, terms - 1).fit()]]
    for k in range(1, count):

        def shifted(r: Real, centre: float = k * width) -> Real:
            return function(centre + r)

        pieces.append(Polynomial(shifted, -radius, radius, terms).fit())
    rows = ", ".join(literals(list(row), single=True) for row in zip(*pieces, strict=True))
    print(f"inline constexpr Pieces<{count}, {terms}> {name} = {{{{{rows}}}, {width}F}};\n")


def main() -> None:
    mp.mp.dps = 80
    print("""// Polynomials, lowest power first, and constants split into sums.
// Printed by fit_coefficients.py: change that script, not this file.
#pragma once

#include <cstddef>

namespace at::cpu::detail {

template <typename T>
struct Coefficients;
""")
    print_coefficients(single=True)
    print_coefficients(single=False)
    print("""// Piece k is a polynomial in x - k * width, and serves the x nearest to k * width.
template <size_t kCount, size_t kTerms>
struct Pieces {
  alignas(64) float coefficients[kTerms][kCount];
  float width;
};
""")
    print_pieces("kTanh32Pieces", mp.tanh, count=32, width=19 / 64, terms=6)
    print_pieces("kErf32Pieces", mp.erf, count=32, width=65 / 512, terms=5)
    print_pieces("kErf8Pieces", mp.erf, count=8, width=35 / 64, terms=8)
    print("}  // namespace at::cpu::detail")


if __name__ == "__main__":
    main()
