#!/bin/sh
# usage: toolchain.sh NAME [PACKAGE...]
#
# Installs conda-forge's packages in ~/.cache/uncoil/NAME, unless they are there, and prints that
# directory. Without packages, it installs those that `make portable` needs.
set -eu
directory=$HOME/.cache/uncoil/$1
shift
[ $# != 0 ] || set -- "gxx_impl_${CONDA_PLATFORM:=linux-64}" "sysroot_$CONDA_PLATFORM=2.17"

if [ ! -e "$directory/is-complete" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "$0: install micromamba, to fetch these from conda-forge: $*" >&2
    echo "Or install them with conda or mamba, and run: make portable PORTABLE_TOOLCHAIN=DIRECTORY" >&2
    exit 1
  fi
  echo "Fetching $* into $directory" >&2
  rm -rf "$directory"
  micromamba create --quiet --yes --prefix "$directory" -c conda-forge "$@" >/dev/null
  touch "$directory/is-complete"
fi
echo "$directory"
