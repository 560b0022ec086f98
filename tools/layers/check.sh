# shellcheck shell=bash
# The checks of layer_test.bzl, which sets the variables and then sources this file.
# shellcheck disable=SC2154,SC2329
set -uo pipefail

program=$TEST_TMPDIR/program

link_and_run() {
  "$gcc" -o "$program" "$@" -Wl,--warn-backrefs,--fatal-warnings && "$program"
}

# Keeps every function of every object, so that one that the program does not call counts too.
link_whole() {
  link_and_run -Wl,--whole-archive "${archives[@]}" -Wl,--no-whole-archive "${link_flags[@]}" \
    -Wl,--no-gc-sections
}

# forbid PATTERN MESSAGE: fails if a line of the input matches, and shows those lines.
forbid() {
  if grep -E "$1"; then
    echo "$2"
    return 1
  fi
}

# The library holds main. No archive needs one before it, or one that is not among its dependencies.
links_alone() {
  link_and_run "${archives[@]}" "${link_flags[@]}" && link_whole
}

has_no_autograd() {
  link_whole && "$nm" --demangle "$program" | forbid 'torch::autograd' "These belong to //autograd."
}

has_no_static_initialiser() {
  local archive status=0
  ((${#archives[@]})) || return
  for archive in "${archives[@]}"; do
    "$objdump" --section-headers "$archive" |
      awk -v archive="$archive" '/file format/ { object = $1 } { print archive ":" object, $2 }' |
      forbid ' \.(preinit_array|init_array|fini_array|ctors|dtors)' \
        "These run code before or after main. Use constinit." || status=1
    # A static local variable registers its destructor at run time, so it leaves no section.
    "$nm" --print-file-name --undefined-only "$archive" |
      forbid ' (__cxa_)?atexit$' "These destroy something at exit. Never destroy it." || status=1
  done
  return "$status"
}

headers_are_light() {
  ((${#public_headers[@]})) || return
  printf '#include "%s"\n' "${public_headers[@]}" |
    "$gcc" -std=c++20 "${compile_flags[@]}" -M -xc++ - |
    forbid '(^|[ /])(absl|glog|hwy|Eigen|nlohmann|dnnl)[/._]' "A public header includes these."
}

if [[ -z $expected_error ]]; then
  "$check"
elif output=$("$check" 2>&1); then
  echo "$check passed, but should have failed with: $expected_error"
  exit 1
else
  echo "$output"
  [[ $output == *"$expected_error"* ]]
fi
