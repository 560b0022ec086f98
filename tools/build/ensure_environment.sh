#!/usr/bin/env bash
# Prints the prefix of the conda environment that a file describes, and installs it on first use.
# Exits with status 69 if it has to be installed and there is no conda tool.
#
#   prefix=$(tools/build/ensure_environment.sh environment.yml)
set -euo pipefail

readonly no_conda_tool=69
spec=$1
cache=${XDG_CACHE_HOME:-$HOME/.cache}/taper

# Named by content: checkouts with the same pins share a prefix, and new pins never disturb it.
digest=$(sha256sum <"$spec")
prefix=$cache/$(basename "$spec" .yml)-${digest:0:12}
# Written last, so a prefix without it is what an interrupted installation left.
complete=$prefix/.complete

install_environment() {
  local tool
  if ! tool=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "Cannot install $spec: there is no micromamba, mamba or conda on the PATH." >&2
    exit "$no_conda_tool"
  fi

  mkdir -p "$cache"
  # One lock for all environments, since they share the tool's package cache. The installer
  # inherits it, so it stays held if only this script is killed.
  exec 9>"$cache/install.lock"
  flock 9
  [[ -e $complete ]] && return

  echo "Installing $spec into $prefix (first use only)" >&2
  rm -rf "$prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$tool" env create --quiet --prefix "$prefix" --file "$spec" </dev/null >&2
  touch "$complete"
}

[[ -e $complete ]] || install_environment
echo "$prefix"
