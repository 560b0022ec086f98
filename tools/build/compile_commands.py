"""Turns the compile actions of `bazel aquery`, on stdin, into ./compile_commands.json."""

import json
import re
import sys
from pathlib import Path


def entry(arguments: list[str], output_base: Path) -> dict[str, object]:
    # Sources are relative to the checkout. Bazel's own folders get paths that outlast a build.
    folders = {"bazel-out": output_base / "execroot/taper", "external": output_base}
    arguments = [
        re.sub(r"^(-I)?(bazel-out|external)/", lambda m: f"{m[1] or ''}{folders[m[2]]}/{m[2]}/", a)
        for a in arguments
    ]
    # Only a build makes the folder of the dependency file.
    start = arguments.index("-MD")
    del arguments[start : arguments.index("-MF") + 2]
    source = arguments[arguments.index("-c") + 1]
    return {"directory": str(Path.cwd()), "file": source, "arguments": arguments}


def main(output_base: Path) -> None:
    entries = [
        entry(action["arguments"], output_base) for action in json.load(sys.stdin)["actions"]
    ]
    Path("compile_commands.json").write_text(json.dumps(entries, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
