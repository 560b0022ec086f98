"""Prints recorded_samples.h: what PyTorch draws from one seed, in the order that the test draws.

Run it on a processor with fused multiply-add:

python aten/cpu/random/record_samples.py > aten/cpu/random/recorded_samples.h && tools/format
"""

import torch  # type: ignore[import-not-found,unused-ignore]

SEED = 2024


def print_samples(name: str, samples: list[float]) -> None:
    print(f"inline constexpr double {name}[] = {{{', '.join(map(repr, samples))}}};")


def main() -> None:
    print(f"// Recorded from PyTorch {torch.__version__} by record_samples.py.\n#pragma once\n")
    print(f"namespace at::cpu::recorded {{\n\ninline constexpr int kSeed = {SEED};")
    torch.manual_seed(SEED)
    for name, dtype in (("Float", torch.float32), ("Double", torch.float64)):
        print_samples(
            f"kUniform{name}", torch.empty(21, dtype=dtype).uniform_(-0.3, 0.7123).tolist()
        )
        print_samples(f"kFewNormal{name}", torch.empty(3, dtype=dtype).normal_(1, 2).tolist())
        print_samples(f"kNormal{name}", torch.empty(53, dtype=dtype).normal_(1, 2).tolist())
        print_samples(
            f"kLongNormalEnd{name}", torch.empty(3001, dtype=dtype).normal_()[-20:].tolist()
        )
        print_samples(f"kBernoulli{name}", torch.empty(37, dtype=dtype).bernoulli_(0.3).tolist())
    print("\n}  // namespace at::cpu::recorded")


if __name__ == "__main__":
    main()
