#!/bin/bash
# Runs the classifier as a user does. Usage: train_classifier_test.sh PROGRAM A_DIGITS_FILE
set -euo pipefail

program=$PWD/$1
digits=$PWD/$(dirname "$2")

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

expect_accurate() {
  local output
  output=$("$program" "$@")
  [[ ${output##*$'\n'} =~ ^test\ accuracy:\ (0\.9[6-9]|1\.00)$ ]] || fail "$*: $output"
  [[ $output == *'images/s'*'left'* ]] || fail "$*: no progress in: $output"
  [[ $output != *$'\r'* ]] || fail "$*: a bar was drawn into a pipe"
}

expect_error() {
  local wanted=$1 errors status=0
  shift
  errors=$("$program" "$@" 2>&1 >/dev/null) || status=$?
  [[ $status == 1 && $errors == *"$wanted"* ]] || fail "$*: status $status: $errors"
}

final_loss() {
  "$program" --epochs=1 "$@" | grep -o 'loss .*' | tail -n 1
}

expect_accurate
expect_accurate --seed=1
expect_accurate --seed=2 --optimizer=SGD

loss=$(final_loss --seed=5)
[[ $loss == "$(final_loss --seed=5)" ]] || fail "one seed gave two results"
[[ $loss != "$(final_loss --seed=6)" ]] || fail "two seeds gave one result"

export BUILD_WORKING_DIRECTORY=$TEST_TMPDIR
mkdir "$TEST_TMPDIR/my data"
cp "$digits"/*.gz "$TEST_TMPDIR/my data"
gunzip --force "$TEST_TMPDIR/my data"/*.gz
[[ $loss == "$(final_loss --seed=5 --data_dir='my data')" ]] || fail "unpacked files differ"

truncate -s 100 "$TEST_TMPDIR/my data/t10k-labels-idx1-ubyte"
expect_error "my data/t10k-labels-idx1-ubyte: cut short" --data_dir='my data'
expect_error "$TEST_TMPDIR/absent: no such folder" --data_dir=absent
expect_error "--optimizer must be adam or sgd, got 'lion'" --optimizer=lion
expect_error "--epochs must be positive, got 0" --epochs=0
expect_error "--batch_size must be positive, got -1" --batch_size=-1
expect_error "--learning_rate must be positive, got nan" --learning_rate=nan
expect_error "unexpected argument 'folder'" folder
expect_error "the loss diverged" --optimizer=sgd --learning_rate=1e30
