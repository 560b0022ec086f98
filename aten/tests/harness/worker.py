"""Records cases in a child process, so that a crash or a hang of libtorch loses only one answer."""

import ctypes
import gc
import mmap
import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import numpy as np
import torch

from harness.family import Source
from harness.recording import Depth, Recording

_SECONDS_PER_CASE = 60


class _SharedBuffer:
    """Lines that outlive a crash of the child. A write per line would keep waking the reader."""

    def __init__(self, sink: IO[bytes]) -> None:
        self._sink = sink
        self._memory = mmap.mmap(-1, 1 << 18)
        self._used = multiprocessing.RawValue(ctypes.c_int64, 0)

    def append(self, line: bytes) -> None:
        end = self._used.value + len(line)
        if end > len(self._memory):
            self.flush(line)
        else:
            self._memory[self._used.value : end] = line
            self._used.value = end

    def flush(self, last_line: bytes = b"") -> None:
        text = self._memory[: self._used.value] + last_line
        self._used.value = 0
        self._sink.write(text)
        self._sink.flush()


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
    # Otherwise each collection walks all of PyTorch.
    gc.freeze()

    buffer = _SharedBuffer(sink)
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
                buffer.append(line)
            except BrokenPipeError:  # The reader has crashed, and reports that itself.
                return

    crashes: list[str] = []
    crashed = -1
    while True:
        child = context.Process(target=work, args=(crashed,))
        child.start()
        child.join()
        with suppress(BrokenPipeError):
            buffer.flush()
        if child.exitcode == 0:
            return crashes
        source, seed = case_at(position.value)
        if child.exitcode == 1 or position.value == crashed:
            sys.exit(f"The generator of {source.case_id(seed)} failed.")
        crashed = position.value
        crashes.append(source.case_id(seed))
