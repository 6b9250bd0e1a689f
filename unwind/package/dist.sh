#!/bin/sh
# usage: dist.sh DIRECTORY/NAME.tar.gz
#
# Packs the sources under NAME/: in a Git checkout, the tracked files. It is not `git archive`,
# because a tarball must be able to make itself again.
set -eu
tarball=$1
trap 'rm -f "$tarball.list"' EXIT

if [ -e .git ]; then
  git ls-files >"$tarball.list"
else
  find .ci .clang-* .gitignore LICENSE Makefile ./*.md abi-tests compat personality unwind \
    -name __pycache__ -prune -o ! -type d -print | sed 's|^\./||' | LC_ALL=C sort >"$tarball.list"
fi
sh unwind/package/pack.sh "$tarball" --transform="s|^|$(basename "$tarball" .tar.gz)/|S" \
  --files-from="$tarball.list"
