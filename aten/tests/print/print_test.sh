#!/usr/bin/env bash
# Usage: print_test.sh PROGRAM EXPECTED_OUTPUT
set -euo pipefail
"$1" | diff --unified "$2" -
