#!/usr/bin/env bash
# Tests bazelw with mock conda tools and a mock Bazel. Each case has its own checkout, cache and PATH.
# shellcheck disable=SC2329 # The cases are called by name.
set -euo pipefail

sources=$PWD

fail() {
  echo "$*" >&2
  exit 1
}

expect_equal() {
  [[ $1 == "$2" ]] || fail "expected <$2>, got <$1>"
}

expect_contains() {
  [[ $1 == *"$2"* ]] || fail "expected <$2> in <$1>"
}

set_up() {
  export SANDBOX
  SANDBOX=$(realpath "$(mktemp -d "$TEST_TMPDIR/a case.XXXXXX")")
  taper=$SANDBOX/taper
  mkdir -p "$taper/tools/build" "$SANDBOX/bin"
  cp "$sources"/{bazelw,environment.yml} "$taper"
  cp "$sources"/tools/build/{ensure_environment.sh,taper.bazelrc} "$taper/tools/build"
  touch "$taper/WORKSPACE" "$SANDBOX/installs"

  local tool
  for tool in bash basename cat chmod cp dirname flock ln mkdir realpath rm sha256sum sleep touch; do
    ln -s "$(type -P "$tool")" "$SANDBOX/bin"
  done

  cat >"$SANDBOX/mock_bazel" <<'EOF'
#!/usr/bin/env bash
echo "program=${0##*/} folder=$PWD environment=${TAPER_ENVIRONMENT:-none}"
printf '[%s]' "$@"
exit "${BAZEL_STATUS:-0}"
EOF
  cat >"$SANDBOX/mock_conda" <<'EOF'
#!/usr/bin/env bash
echo "${0##*/}" >>"$SANDBOX/installs"
[[ "$1 $2 $3 $4 $6" == "env create --quiet --prefix --file" && -f $7 && ! -e $5 ]] || exit 2
echo "installer chatter"
mkdir -p "$5/bin"
eval "${WHILE_INSTALLING:-}"
cp "$SANDBOX/mock_bazel" "$5/bin/bazel-real"
EOF
  chmod +x "$SANDBOX"/mock_*
  export PATH=$SANDBOX/bin XDG_CACHE_HOME=$SANDBOX/cache
  cd "$taper"
}

provide_conda_tools() {
  local tool
  for tool in "$@"; do
    cp "$SANDBOX/mock_conda" "$SANDBOX/bin/$tool"
  done
}

expect_installs() {
  local installs
  mapfile -t installs <"$SANDBOX/installs"
  expect_equal "${installs[*]}" "$*"
}

test_installs_once_and_keeps_stdout_for_bazel() {
  provide_conda_tools micromamba
  local first second
  first=$(./bazelw info)
  second=$(./bazelw info)
  expect_contains "$first" "program=bazel-real folder=$taper environment=$XDG_CACHE_HOME/taper/"
  expect_equal "$first" "$second"
  expect_installs micromamba
}

test_passes_arguments_and_status_on() {
  provide_conda_tools micromamba
  local output status=0
  output=$(BAZEL_STATUS=3 ./bazelw run //a -- "two words" "" "*" --version) || status=$?
  expect_contains "$output" "/lib/jvm][run][//a][--][two words][][*][--version]"
  expect_equal "$status" 3
}

test_version_stands_alone() {
  provide_conda_tools micromamba
  expect_contains "$(./bazelw --version)" $'\n[--version]'
}

test_prefers_micromamba_then_mamba_then_conda() {
  local tool
  for tool in conda mamba micromamba; do
    provide_conda_tools "$tool"
    rm -rf "$XDG_CACHE_HOME"
    ./bazelw info
  done
  expect_installs conda mamba micromamba
}

test_new_pins_get_a_new_environment() {
  provide_conda_tools micromamba
  local before
  before=$(./bazelw info)
  echo "  - cmake" >>environment.yml
  [[ $(./bazelw info) != "$before" ]] || fail "the old environment was used"
  expect_installs micromamba micromamba
}

test_runs_from_a_subfolder_and_through_a_link() {
  provide_conda_tools micromamba
  ln -s "$taper/bazelw" "$SANDBOX/bin/link"
  cd tools/build
  local output
  output=$(link info)
  expect_contains "$output" "folder=$taper/tools/build "
  [[ $output != *--bazelrc* ]] || fail "Taper's flags would be read twice: $output"
}

test_other_workspaces_get_tapers_flags() {
  provide_conda_tools micromamba
  local workspace
  for workspace in "$SANDBOX/outside" "$taper/nested"; do
    mkdir -p "$workspace/package"
    touch "$workspace/WORKSPACE"
    cd "$workspace/package"
    expect_contains "$("$taper/bazelw" info)" "[--bazelrc=$taper/tools/build/taper.bazelrc]"
  done
}

test_simultaneous_starts_install_once() {
  provide_conda_tools micromamba
  local run pids=()
  for run in 0 1 2; do
    WHILE_INSTALLING="sleep 0.5" ./bazelw info >"$SANDBOX/output$run" &
    pids+=($!)
  done
  for run in 0 1 2; do
    wait "${pids[run]}"
    expect_contains "$(<"$SANDBOX/output$run")" program=bazel-real
  done
  expect_installs micromamba
}

test_recovers_from_failed_and_killed_installs() {
  provide_conda_tools micromamba
  cp "$SANDBOX/mock_bazel" "$SANDBOX/bin/bazel"
  local mishap output
  # shellcheck disable=SC2016 # The mock installer expands $PPID.
  for mishap in 'exit 1' 'kill -KILL $PPID; exit'; do
    if output=$(WHILE_INSTALLING=$mishap ./bazelw info 2>&1); then
      fail "succeeded despite <$mishap>: $output"
    fi
    expect_contains "$output" "could not install $taper/environment.yml"
  done
  expect_contains "$(./bazelw info)" program=bazel-real
  expect_installs micromamba micromamba micromamba
}

test_installed_environment_needs_no_conda_tool() {
  provide_conda_tools micromamba
  ./bazelw info
  rm "$SANDBOX/bin/micromamba"
  expect_contains "$(./bazelw info)" program=bazel-real
}

test_falls_back_to_bazel_on_the_path() {
  cp "$SANDBOX/mock_bazel" "$SANDBOX/bin/bazel"
  expect_equal "$(./bazelw build "a b")" \
    "program=bazel folder=$taper environment=none"$'\n[build][a b]'
}

test_says_what_to_install() {
  local output
  if output=$(./bazelw info 2>&1); then
    fail "succeeded without any tool: $output"
  fi
  expect_contains "$output" "Install micromamba"
}

if (($#)); then
  unset TAPER_ENVIRONMENT
  set_up
  "$1"
  exit
fi

# A process for each case, since `set -e` has no effect in a function whose status is tested.
status=0
for name in $(compgen -A function test_); do
  if log=$(bash "$0" "$name" 2>&1); then
    echo "PASSED $name"
  else
    printf 'FAILED %s\n%s\n' "$name" "$log"
    status=1
  fi
done
exit "$status"
