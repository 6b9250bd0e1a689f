#!/bin/sh
# usage: elf.sh OUTDIR
# Small libraries, with each kind of symbol table and unwind table.
set -eu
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
# Zeroes e_shoff.
cp plain sectionless
dd if=/dev/zero of=sectionless bs=1 seek=40 count=8 conv=notrunc status=none
