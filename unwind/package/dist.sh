#!/bin/sh
# usage: dist.sh DIRECTORY/NAME.tar.gz
#
# Packs the sources under NAME/: in a Git checkout, the tracked files. The same sources always give
# the same bytes.
set -eu
tarball=$1
trap 'rm -f "$tarball.list"' EXIT

if [ -e .git ]; then
  git ls-files >"$tarball.list"
  : "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct)}"
else
  find .ci .clang-* .gitignore LICENSE Makefile ./*.md abi-tests compat personality unwind \
    -name __pycache__ -prune -o ! -type d -print | sed 's|^\./||' | LC_ALL=C sort >"$tarball.list"
  : "${SOURCE_DATE_EPOCH:=$(stat -c %Y Makefile)}"
fi

tar --create --file="$tarball" --use-compress-program='gzip -n' --files-from="$tarball.list" \
  --transform="s|^|$(basename "$tarball" .tar.gz)/|S" --format=gnu \
  --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --mtime="@$SOURCE_DATE_EPOCH"
