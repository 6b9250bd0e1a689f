#!/bin/sh
# usage: small.sh OUTDIR
set -eu
cd "$1"

seed() {
  as -o object
  objcopy -O binary -j .text object "$1"
  rm object
}

echo '.byte 0xff, 0x9b, 13, 1, 12,  0, 2, 0, 0,  4, 9, 40, 1,  13, 100, 50, 0' | seed lsda-gcc
echo '.byte 0x1b; .long 64; .byte 0xff, 3, 26; .long 0, 4, 9; .byte 0; .long 13, 99, 0; .byte 1' |
  seed lsda-fixed-width
echo '.byte 0xff, 0x9b, 28, 1, 8,  0, 2, 0, 0,  4, 9, 40, 5,  0, 0,  3, 0x7d,  1, 0x7d; .long 70, 0, 90' |
  seed lsda-handlers
seed lsda-large <<'END'
  .byte 0xff, 0xff, 1; .uleb128 2f - 1f
1: .uleb128 0, 4, 0, 0,  13, 108, 200, 1,  121, 243, 20000, 0,  364, 29160, 300, 130
  .uleb128 29524, 59049, 3000000, 1,  88573, 1, 7, 0,  2391484, 9, 7, 0
2:
END
echo '.long 7, 4, 1; .asciz "uncoil"; .byte 0; .long 0,  0,  4, 8, 3; .asciz "GNU"; .quad 1' | seed notes
seed plt <<'END'
0: push 9f(%rip); bnd jmp *9f+8(%rip)
  endbr64; push $1000; {disp32} jmp 0b
  mov $1, %r11d; push %r11; jmp *9f(%rip)
9:
END
seed trampolines <<'END'
  mov $15, %rax; syscall
  mov $15, %eax; syscall
END
printf 'psabi,luajit=gcc,/lib/libfoo.so=psabi,psabi' >list
printf 'libfoo.so.%s=gcc,' $(seq 31) >longest-list
printf '%0470d=psabi' 0 >>longest-list
