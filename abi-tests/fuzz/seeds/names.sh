#!/bin/sh
# usage: names.sh OUTDIR
set -eu
printf '1000 20 JS:*hot a.js:1\n0x1010 0x8 int A.b()\r\nffffffffffffff00 ff last' >"$1/perf.map"
grep -E '^_R|[$]u7b|[$]LT' "$(dirname "$0")/../../tools/process/Inputs/rust-names.txt" |
  grep -v '(none)' | cut -f1 | split -l 1 - "$1/rust-"
