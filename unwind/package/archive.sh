#!/bin/sh
# usage: archive.sh ARCHIVE MEMBER...
#
# Makes an archive in which the names that members share with each other, and with no one else, have a
# prefix, so that they cannot clash with a program's. These are the hidden ones, except those that begin
# with `_` or `uncoil_`, or are not defined here. `make` runs it, and sets the variables.
set -eu
archive=$1
shift
work=$(mktemp -d "$archive.XXXXXX")
trap 'rm -rf "$work"' EXIT

${READELF:?} -W --syms "$@" |
  awk '$5 != "LOCAL" && $6 == "HIDDEN" && $NF !~ /^(_|uncoil_)/ && $(NF - 1) != "UND" { print $NF, "uncoil_internal_" $NF }' |
  sort -u >"$work/renames"
for member; do
  ${OBJCOPY:?} --redefine-syms="$work/renames" "$member" "$work/${member##*/}"
  set -- "$@" "$work/${member##*/}"
  shift
done
rm -f "$archive"
${AR:?} rcsD "$archive" "$@"
