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

first_found() {
  for candidate; do
    command -v "$candidate" && return
  done
}

llvm=${LLVM_PREFIX:-/usr/lib/llvm-14}
filecheck=$(first_found "$llvm/bin/FileCheck" FileCheck "${llvm%-14}"-*/bin/FileCheck) ||
  missing FileCheck llvm-14-tools
lit=$(first_found "$llvm/build/utils/lit/lit.py" lit "${llvm%-14}"-*/build/utils/lit/lit.py) ||
  missing lit llvm-14-tools
command -v python3 >/dev/null || missing python3 python3
command -v g++ >/dev/null || missing g++ g++
PATH=$PATH:$(dirname "$filecheck")

default=$tests
for argument; do
  case $(realpath -qe -- "$argument") in "$tests" | "$tests"/*) default= ;; esac
done

set -- --succinct --verbose --show-unsupported --param build="$build" "$@" \
  ${default:+"$default" "$default/conformance/self"}
case $lit in
*.py) exec python3 "$lit" "$@" ;;
*) exec "$lit" "$@" ;;
esac
