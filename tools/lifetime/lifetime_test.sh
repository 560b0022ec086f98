#!/usr/bin/env bash
# Usage: lifetime_test.sh PROGRAM
set -euo pipefail

"$1" 2>"$TEST_TMPDIR/log" | diff - <(printf '%s ok\n' start main exit)

sed -E 's/.*Warning: (.*) \(function .*/\1/' "$TEST_TMPDIR/log" | diff - <(
  printf '%s\n' 'at start' 'only once' 'on a thread at start' \
    'at main' 'on a thread at main' 'at exit' 'on a thread at exit'
)
