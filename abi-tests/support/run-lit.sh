#!/bin/sh
# usage: run-lit.sh BUILD_DIRECTORY [LIT_ARGUMENT...]
#
# Runs the tests that the arguments name, or all of them, and lists those that this machine lacks
# the tools for. Distributions keep lit and FileCheck off the PATH, so this looks for them.
set -eu

tests=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:?usage: run-lit.sh BUILD_DIRECTORY [LIT_ARGUMENT...]}" && pwd)
shift

missing() {
  echo "The tests need $1, which is not installed. On Debian 12: apt-get install $2" >&2
  exit 1
}

# usage: find_tool NAME [OTHER_PLACE]. Prints the first that is under LLVM_PREFIX, in one of Debian's
# LLVM folders, or on the PATH.
find_tool() {
  for prefix in ${LLVM_PREFIX:+"$LLVM_PREFIX"} /usr/lib/llvm-*; do
    for place in "bin/$1" ${2:+"$2"}; do
      [ -f "$prefix/$place" ] && echo "$prefix/$place" && return
    done
  done
  command -v "$1"
}

filecheck=$(find_tool FileCheck) || missing FileCheck llvm-14-tools
lit=$(find_tool lit build/utils/lit/lit.py) || missing lit llvm-14-tools
command -v python3 >/dev/null || missing python3 python3
command -v g++ >/dev/null || missing g++ g++
PATH=$PATH:$(dirname "$filecheck")

default=$tests
folder=
for argument; do
  case $(realpath -qe -- "$argument") in "$tests" | "$tests"/*)
    default=
    [ -f "$argument" ] || folder=$argument
    ;;
  esac
done
# Tests that are named one by one run even if they are long.
[ -n "$default$folder" ] || set -- --param full=1 "$@"

set -- --succinct --verbose --show-unsupported --param build="$build" "$@" \
  ${default:+"$default" "$default/conformance/self"}
case $lit in
*.py) exec python3 "$lit" "$@" ;;
*) exec "$lit" "$@" ;;
esac
