"""Writes the UCI digits as MNIST-format files, beside this script.

Usage: python convert.py PATH/TO/sklearn/datasets/data/digits.csv.gz
"""

import csv
import gzip
import struct
import sys
from pathlib import Path

IMAGE_SIDE = 8
HELD_OUT_EVERY = 5
UNSIGNED_BYTE = 0x08


def write_idx(name: str, sizes: list[int], values: list[int]) -> None:
    header = struct.pack(f">xxBB{len(sizes)}I", UNSIGNED_BYTE, len(sizes), *sizes)
    # Without a time stamp, a second run writes the same bytes.
    Path(__file__).with_name(name).write_bytes(gzip.compress(header + bytes(values), mtime=0))


def write_split(prefix: str, rows: list[list[int]]) -> None:
    pixels = [pixel for row in rows for pixel in row[:-1]]
    write_idx(f"{prefix}-images-idx3-ubyte.gz", [len(rows), IMAGE_SIDE, IMAGE_SIDE], pixels)
    write_idx(f"{prefix}-labels-idx1-ubyte.gz", [len(rows)], [row[-1] for row in rows])


def main() -> None:
    with gzip.open(sys.argv[1], "rt") as source:
        rows = [[int(field) for field in row] for row in csv.reader(source)]
    write_split("train", [row for i, row in enumerate(rows) if i % HELD_OUT_EVERY != 0])
    write_split("t10k", rows[::HELD_OUT_EVERY])


if __name__ == "__main__":
    main()
