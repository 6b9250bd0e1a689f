# Two functions, with the table that Go 1.20 would give them.
  .text
text:
  .fill 64, 1, 0x90

  .section .go.buildinfo, "aw"
  .quad 0

  .section .gopclntab, "aw"
  .balign 8
header:
  .long 0xfffffff1
  .byte 0, 0, 1, 8
  .quad 2, 0, text, names - header, 0, 0, programs - header, functions - header
names:
  .asciz "main.a", "main.b"
programs:
  .byte 0, 2, 4, 48, 20, 47, 1, 0
functions:
  .long 0, first - functions, 32, second - functions, 64, 0
first:
  .long 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0
second:
  .long 32, 7, 0, 0, 1, 0, 0, 0, 0, 0, 0x200
