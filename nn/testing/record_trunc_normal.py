"""Records Python's trunc_normal_, which libtorch lacks, in the format of transcript.h.

Usage: ./bazelw run --config=peer //nn/testing:record_trunc_normal
"""

import os
from pathlib import Path

import torch

# mean, std, a, b. The third and fourth lie on either side of the switch between the two samplers.
CASES = [
    (0, 1, -2, 2),
    (1, 0.5, 0, 1.2),
    (0, 1, -0.39, 0.39),
    (0, 1, -0.38, 0.38),
    (0, 1, 1, 2),
    (2, 2, -5, -1.5),
    (0, 1, 1, 1),
]


def describe(name: str, tensor: torch.Tensor) -> str:
    dtype = "Double" if tensor.dtype == torch.float64 else "Float"
    values = " ".join(f"{value:.8g}" for value in tensor.flatten().tolist())
    return f"{name}: {dtype} {list(tensor.shape)} {values}\n"


def main() -> None:
    lines = []
    for case in CASES:
        targets = [torch.empty(5), torch.empty(3, 7, dtype=torch.float64), torch.empty(6, 3).t()]
        for target in targets:
            name = " ".join(str(number) for number in case)
            torch.manual_seed(7)
            lines.append(describe(name, torch.nn.init.trunc_normal_(target, *case)))
            lines.append(describe("next draw", torch.rand(())))
    workspace = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"])
    (workspace / "nn/testing/recorded/trunc_normal.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
