#!/bin/sh
# usage: private_names.sh OBJECT...
#
# Prints private_names.h for these objects. Names that it already has stay while a source still has
# them, since they may belong to another platform. `make private-names` runs it.
set -eu
export LC_ALL=C
header=unwind/package/private_names.h
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

find unwind compat personality -name '*.[chS]' ! -path "$header" -exec grep -ohE '\w+' {} + |
  sort -u >"$work/in-sources"
{
  "${READELF:?}" -W --syms "$@" | awk '$5 != "LOCAL" && $6 == "HIDDEN" && $(NF - 1) != "UND" { print $NF }'
  grep -oP '(?<!define )\bPRIVATE\(\K\w+' "$header"
} | grep -Ev '^(_|uncoil_)' | sort -u | comm -12 - "$work/in-sources" >"$work/names"

cat <<'END'
/* Gives a prefix to the names that uncoil's files share, so that they cannot clash with those of a
   project that compiles these sources. uncoil's own build renames them in the archives instead.
   `make private-names` writes this file. */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__
END
{
  for object; do
    case $object in *.S.o) "$READELF" -W --syms "$object" | awk '$5 != "LOCAL" { print $NF }' ;; esac
  done
  grep -oP '^#define \K[a-z]\w+' "$header"
} | sort -u | comm -12 - "$work/names" | sed 's/.*/#define & uncoil_internal_&/'
cat <<'END'
#else
#pragma GCC diagnostic ignored "-Wpragmas" /* Some file may have a static function of such a name. */
#define AS_PRAGMA(text) _Pragma(#text)
#define PRIVATE(name) AS_PRAGMA(redefine_extname name uncoil_internal_##name)
END
sed 's/.*/PRIVATE(&)/' "$work/names" | fmt -w 120 -g 120
echo '#endif'
