#!/bin/sh
# usage: libgcc_exports.sh DIRECTORY COMPILER...
#
# Most of libgcc_s is arithmetic, which the drop-in takes from the toolchain. From the toolchain's
# own libgcc_s, so that a newer GCC's additions come along, this writes into DIRECTORY:
#   versions.map  its version nodes, and the versions of the names that uncoil implements
#   jumps.S       every other function, as a jump to the copy in
#   libgcc.a      libgcc.a and what is not unwinder in libgcc_eh.a, renamed: a jump to the same
#                 name would link, and loop
#   not-unwinder/ those members of libgcc_eh.a as they are, for the archive that stands in for it
set -eu
out=$1
shift
shared=$("$@" -print-file-name=libgcc_s.so.1)
static=$("$@" -print-file-name=libgcc.a)
handling=$("$@" -print-file-name=libgcc_eh.a)
for file in "$shared" "$static" "$handling"; do
  [ -f "$file" ] || { echo "$0: '$*' cannot find GCC's $file" >&2; exit 1; }
done
: "${AR:=ar}" "${OBJCOPY:=objcopy}" "${READELF:=readelf}"
export LC_ALL=C
mkdir -p "$out"

# readelf adds a column for a symbol with a special calling convention.
without_marks() { sed 's/ \[[^]]*\]//'; }

# One line for each export: its name, @ or @@, and its version. A distribution's libgcc_s may be of a
# later GCC than its compiler, whose archives then lack the latest names.
$READELF -W --syms "$static" "$handling" 2>/dev/null | without_marks |
  awk '$7 != "UND" && $5 != "LOCAL" { print $8 }' >"$out/available"
$READELF -W --dyn-syms "$shared" | without_marks |
  awk '$7 != "UND" && $7 != "ABS" && $8 ~ /@/ { sub(/@+/, " & ", $8); print $8 }' | sort | awk '
    NR == FNR { available[$1]; next }
    $1 in available { print; next }
    { missing++ }
    END { if (missing) print "note: the compiler is older than its libgcc_s, so the drop-in lacks " \
      missing " of those exports. `uncoil run` allows for that." >"/dev/stderr" }
  ' "$out/available" - >"$out/exports"
ours='^(_Unwind_|__(de)?register_frame|__gcc_personality_v0$|__frame_state_for$)'

# A version with no export is left out, so that the loader refuses a program that needs it at once.
$READELF -W --version-info "$shared" | awk -v ours="$ours" '
  NR == FNR { names[$3] = names[$3] ($1 ~ ours && $1 != "_Unwind_GetCFA" ? " " $1 ";" : ""); next }
  /Index: .* Name:/ && $NF in names { print $NF " {" names[$NF] " } " last ";"; last = $NF }
' "$out/exports" - >"$out/versions.map"

awk -v ours="$ours" '
  BEGIN { print "#include \"unwind/core/base/assembly.h\"" }
  $1 !~ ours && $1 !~ /^__cpu_(model|indicator_init)$/ {
    print "jump_function export_" NR ", libgcc_" $1
    if ($1 ~ /^__arm_/) print ".variant_pcs export_" NR # These keep more registers than a PLT would.
    print ".symver export_" NR ", " $1 $2 $3
  }
' "$out/exports" >"$out/jumps.S"

awk -v ours="$ours" '$1 !~ ours && !seen[$1]++ { print $1, "libgcc_" $1 }' "$out/exports" >"$out/renames"
cp "$static" "$out/original.a"
chmod u+w "$out/original.a"
# usage: take ARCHIVE MEMBER [OBJCOPY OPTION...]
take() {
  $AR p "$1" "$2" >"$out/$2"
  file=$out/$2
  shift 2
  $OBJCOPY "$@" "$file"
  $AR rs "$out/original.a" "$file"
  rm "$file"
}
rm -rf "$out/not-unwinder"
mkdir "$out/not-unwinder"
for member in $($AR t "$handling" | grep -v '^unwind-'); do
  $AR p "$handling" "$member" >"$out/not-unwinder/$member"
  take "$handling" "$member"
done
# CPU detection runs at every start-up, so it joins the pages that are touched then (compiler.h).
for member in $($AR t "$static" | grep '^cpuinfo'); do
  take "$static" "$member" --rename-section .text=.text.startup \
    --rename-section .bss=.data,alloc,load,contents,data
done
$OBJCOPY --redefine-syms="$out/renames" "$out/original.a" "$out/libgcc.a"
rm "$out/original.a"
