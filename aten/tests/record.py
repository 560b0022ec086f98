"""Records libtorch's answers to the cases of the given families, in aten/tests/recorded."""

import argparse
import gzip
import json
import tempfile
from collections import Counter

from harness.family import load_sources
from harness.recording import Depth
from harness.schema import TESTS, all_families, implemented_operators
from harness.worker import record_cases

_DEPTH = Depth(value_limit=12, is_thorough=True)


def report_throwing(lines: list[bytes]) -> None:
    """A generator whose calls mostly throw checks little else."""
    totals: Counter[str] = Counter()
    messages: dict[str, list[str]] = {}
    for case in map(json.loads, lines):
        source = case["id"].rpartition("/")[0]
        totals[source] += 1
        if "throws" in case.get("main", {}):
            messages.setdefault(source, []).append(case["main"]["throws"])
    for source, thrown in messages.items():
        if totals[source] > 4 and len(thrown) > totals[source] / 2:
            commonest = Counter(thrown).most_common(1)[0][0]
            print(f"  {source}: {len(thrown)} of {totals[source]} throw, as with: {commonest}")


def record(family: str) -> None:
    cases = [(source, seed) for source in load_sources(family) for seed in range(source.count)]
    with tempfile.TemporaryFile() as sink:
        crashes = record_cases(cases.__getitem__, len(cases), _DEPTH, sink)
        sink.seek(0)
        text = sink.read()
    packed = gzip.compress(text, mtime=0)
    (TESTS / "recorded" / f"{family}.jsonl.gz").write_bytes(packed)
    print(f"{family}: {len(cases)} cases in {len(packed) // 1000} kB")
    report_throwing(text.splitlines())
    covered = {source.op for source, _ in cases}
    if uncovered := [op for op in implemented_operators(family) if op not in covered]:
        print("  no cases here:", *uncovered)
    for case_id in crashes:
        print(f"  {case_id} crashed libtorch, and has no answer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", choices=[*all_families(), "all"])
    families = parser.parse_args().families
    for family in all_families() if "all" in families else families:
        record(family)


if __name__ == "__main__":
    main()
