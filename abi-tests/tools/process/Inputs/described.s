# A function with no frame pointer, as a JIT would describe it to GDB. TABLE chooses the form:
# 1 is .eh_frame with relocations, as LLVM's; 2 is .debug_frame; 3 is relative to .text, as LuaJIT's.
  .if TABLE == 2
  .cfi_sections .debug_frame
  .endif
  .macro cfi text:vararg
  .if TABLE != 3
  \text
  .endif
  .endm

  .text
  .type described, @function
described:
  cfi .cfi_startproc
  sub $40, %rsp
  cfi .cfi_def_cfa_offset 48
  call *%rdi
  ud2
  cfi .cfi_endproc
  .size described, . - described

  .if TABLE == 3
  .section .eh_frame, "a"
cie:
  .long fde - cie - 4, 0
  .byte 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x23, 0x0c, 7, 8, 0x90, 1, 0, 0
fde:
  .long 16, fde + 4 - cie, 0, 8
  .byte 0, 0x44, 0x0e, 48
  .endif
