#!/bin/sh
# usage: pack.sh TARBALL TAR_ARGUMENT...
#
# Runs tar so that the same files, with the same SOURCE_DATE_EPOCH, always give the same bytes.
set -eu
tarball=$1
shift
tar --create --file="$tarball" --use-compress-program='gzip -n' --format=gnu --sort=name \
  --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --mtime="@${SOURCE_DATE_EPOCH:?}" "$@"
