"""libtorch's results as the runner reads them: all values, or a sample and a digest."""

import math
import zlib
from base64 import b64encode
from typing import Any

import numpy as np
import torch

from harness import noise
from harness.calls import Checks
from harness.operands import DTYPE_NAMES, Json

SAMPLE_SIZE = 6
_NUMBER_DTYPES = {bool: torch.bool, int: torch.int64, float: torch.float64}
_BITS_OF_ONE = 0x3FF << 52


def as_array(tensor: torch.Tensor) -> noise.Array:
    """The tensor's bits, without a copy."""
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _weighted_sum(elements: noise.Array) -> float:
    """Sums a signed, piecewise linear log2(1 + |x|), so that no element hides the others."""
    logs = ((1 + np.abs(elements)).view(np.int64) - _BITS_OF_ONE) * 2.0**-52
    logs = np.where(np.isnan(elements), 2048, np.copysign(logs, elements))
    centred = noise.uniforms(0, len(elements)) - 0.5
    return float(np.sum(logs * (centred + np.copysign(0.5, centred))))


def _scale_of(elements: noise.Array) -> float:
    """A power of two near the tolerance's floor. Below it, the digest is linear in an element."""
    magnitudes = np.abs(elements[np.isfinite(elements)])
    median = np.quantile(magnitudes, 0.5, method="lower") if len(magnitudes) else 0
    return 2.0 ** (math.frexp(median)[1] - 1) if median >= 4 else 1


def _digest(flat: torch.Tensor, checks: Checks) -> Json:
    if not flat.is_floating_point():
        return {"crc": zlib.crc32(flat.long().numpy().tobytes())}
    elements = flat.double().numpy()
    if checks.get("tolerance") == 0:
        return {"crc": zlib.crc32(np.where(np.isnan(elements), np.nan, elements).tobytes())}
    digits = 16 if flat.dtype == torch.float64 else 9
    scale = 1 if checks.get("relative") else _scale_of(elements)
    digest = {"sum": float(f"{_weighted_sum(elements / scale):.{digits}g}")}
    return digest if scale == 1 else digest | {"scale": scale}


def describe(result: Any, limit: int, checks: Checks) -> Json | None:
    """A tensor with more than `limit` elements is sampled. A number counts as a 0-dim tensor."""
    if result is None:
        return None
    if not isinstance(result, torch.Tensor):
        result = torch.tensor(result, dtype=_NUMBER_DTYPES[type(result)])
    if result.requires_grad:
        result = result.detach()
    answer: Json = {"dtype": DTYPE_NAMES[result.dtype], "sizes": list(result.shape)}
    if result.is_sparse:
        answer["sparse"] = True
        result = result.to_dense()
    if not checks.get("values", True):
        return answer
    if result._is_zerotensor() or result.is_neg():
        result = result.clone()
    count = result.numel()
    if count > limit:
        flat = result.reshape(-1)
        answer.update(_digest(flat, checks))
        result = flat[[i * (count - 1) // (SAMPLE_SIZE - 1) for i in range(SAMPLE_SIZE)]]
    answer["values"] = b64encode(as_array(result).tobytes()).decode()
    return answer
