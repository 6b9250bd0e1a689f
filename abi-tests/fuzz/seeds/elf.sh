#!/bin/sh
# usage: elf.sh OUTDIR
# Small libraries, with each kind of symbol table and unwind table, and a JIT's images.
set -eu
seeds=$(cd "$(dirname "$0")" && pwd)
cd "$1"

library() {
  name=$1
  shift
  gcc -Os -shared -fPIC -nostdlib -Wl,-z,norelro,-z,noseparate-code,--build-id,-soname,seed "$@" \
    -x c - -o "$name" <<'END'
int variable = 1;
int callee(int);
static __attribute__((noinline)) int local(int n) { return callee(n) + variable; }
int function(int n) { return local(n) + local(n + 1); }
int alias(int) __attribute__((weak, alias("function")));
__asm__(".text; label: nop; ret");
END
}

library plain
library headerless -Wl,--no-eh-frame-hdr,--hash-style=sysv
library debug-frame -g1 -ffile-prefix-map="$PWD"=. -fno-asynchronous-unwind-tables
# A section is compressed only if that makes it smaller.
objcopy --dump-section .debug_frame=frames debug-frame
head -c 256 /dev/zero >>frames
objcopy --update-section .debug_frame=frames debug-frame
rm frames
objcopy --compress-debug-sections=zlib-gabi debug-frame compressed
objcopy --compress-debug-sections=zlib-gnu debug-frame compressed-gnu
objcopy --strip-all --add-gnu-debuglink=debug-frame plain linked
if command -v zstd >/dev/null; then
  objcopy --compress-debug-sections=zstd debug-frame compressed-zstd
fi
if command -v xz >/dev/null; then
  objcopy --only-keep-debug plain symbols
  xz -0 symbols
  objcopy --strip-all --add-section .gnu_debugdata=symbols.xz plain mini-debug-info
  rm symbols.xz
fi
gcc -shared -nostdlib -Wl,-z,norelro,-z,noseparate-code,-z,noexecstack "$seeds/go.s" -o go
for table in 1 2 3; do
  as --defsym TABLE=$table "$seeds/../../tools/process/Inputs/described.s" -o jit-$table
  objcopy --change-section-address .text=0x7f0000001000 jit-$table
done
# Zeroes e_shoff.
cp plain sectionless
dd if=/dev/zero of=sectionless bs=1 seek=40 count=8 conv=notrunc status=none
