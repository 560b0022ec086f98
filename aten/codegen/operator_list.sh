#!/usr/bin/env bash
# Keeps docs/operators.md equal to the page that the schema gives.
#
#   operator_list.sh check|update GENERATED_PAGE
set -euo pipefail

if [[ $1 == update ]]; then
  cat "$2" >"$BUILD_WORKSPACE_DIRECTORY/docs/operators.md"
elif ! diff docs/operators.md "$2"; then
  echo "docs/operators.md is stale. Run: ./bazelw run //aten/codegen:update_operator_list"
  exit 1
fi
