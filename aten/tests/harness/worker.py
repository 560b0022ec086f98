"""Records cases in a child process, so that a crash or a hang of libtorch loses only one answer."""

import ctypes
import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable
from typing import IO

import numpy as np
import torch

from harness.family import Source
from harness.recording import Depth, Recording

_SECONDS_PER_CASE = 60


def record_cases(
    case_at: Callable[[int], tuple[Source, int]], count: int, depth: Depth, sink: IO[bytes]
) -> list[str]:
    """Writes a line for each source and seed. Returns the ids of those that crashed libtorch."""
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    # The first backward pass imports much; do that once for all children.
    leaf = torch.ones(1, requires_grad=True)
    torch.autograd.grad(leaf * 2, leaf, torch.ones(1))

    context = multiprocessing.get_context("fork")
    position = context.RawValue(ctypes.c_int64, 0)

    def work(crashed: int) -> None:
        for index in range(position.value, count):
            position.value = index
            signal.alarm(_SECONDS_PER_CASE)
            source, seed = case_at(index)
            try:
                line = Recording(source, seed, depth).line(call_libtorch=index != crashed)
            except Exception as error:
                error.add_note(f"in case {source.case_id(seed)}")
                raise
            signal.alarm(0)
            try:
                sink.write(line)
                sink.flush()
            except BrokenPipeError:
                return

    crashes: list[str] = []
    crashed = -1
    while True:
        child = context.Process(target=work, args=(crashed,))
        child.start()
        child.join()
        if child.exitcode == 0:
            return crashes
        source, seed = case_at(position.value)
        if child.exitcode == 1 or position.value == crashed:
            sys.exit(f"The generator of {source.case_id(seed)} failed.")
        crashed = position.value
        crashes.append(source.case_id(seed))
