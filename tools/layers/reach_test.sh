#!/usr/bin/env bash
# Usage: reach_test.sh PROGRAM, which multiplies and adds tensors and calls no other operator.
set -euo pipefail

# The program's symbol table spells at::ops::NAME like this.
holds() { grep --quiet --text "_ZN2at3ops${#2}$2E" "$1"; }

holds "$1" mul
for operator in pow mm elu softmax convolution max_pool2d sort embedding_bag; do
  if holds "$1" "$operator"; then
    echo "The program holds $operator, which it cannot reach."
    exit 1
  fi
done
