"""Prints how many test cases passed and failed, given the build event file of `bazel test`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def cases_of(result: dict[str, Any]) -> Iterator[ElementTree.Element]:
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            yield from ElementTree.parse(unquote(urlparse(output["uri"]).path)).iter("testcase")


def count(result: dict[str, Any]) -> tuple[int, int]:
    """Counts the cases of one run of one test program. Skipped cases count as neither."""
    passed = failed = 0
    for case in cases_of(result):
        if case.find("failure") is not None or case.find("error") is not None:
            failed += 1
        elif case.get("status") != "notrun" and case.find("skipped") is None:
            passed += 1
    # A program can fail after its last case, as in a global destructor.
    if result["status"] != "PASSED":
        failed = max(failed, 1)
    return passed, failed


def main(events_file: Path) -> None:
    events = map(json.loads, events_file.read_text().splitlines())
    counts = [count(event["testResult"]) for event in events if "testResult" in event]
    print(sum(passed for passed, _ in counts), sum(failed for _, failed in counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
