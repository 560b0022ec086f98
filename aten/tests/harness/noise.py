"""The random stream that recipes and digests read. aten/tests/runner/noise.h is its twin."""

from typing import Any

import numpy as np

Array = Any

# A prime, so that no row length lines up with it.
PERIOD = 131071


def _splitmix64(counter: Array) -> Array:
    bits = (counter + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


_BITS = _splitmix64(np.arange(PERIOD, dtype=np.uint64))
_UNIFORMS = (_BITS >> np.uint64(11)).astype(np.float64) * 2.0**-53
_PICKS = (_BITS & np.uint64(0xFFFFFF)).astype(np.int64)


def _window(stream: Array, start: int, count: int) -> Array:
    if start + count <= PERIOD:
        return stream[start : start + count]
    return stream.take(np.arange(start, start + count), mode="wrap")


def uniforms(start: int, count: int) -> Array:
    """Doubles in [0, 1)."""
    return _window(_UNIFORMS, start, count)


def picks(start: int, count: int) -> Array:
    """Integers below 2**24."""
    return _window(_PICKS, start, count)
