# A function with every kind of rule and of call site. It is never run.
  .globl subject, pad, bare
  .type subject, @function
subject:
  .cfi_startproc
  .cfi_personality 0x1b, personality
  .cfi_lsda 0x1b, table
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  nop
  .cfi_def_cfa_register rbp
  .cfi_register rbx, rax
  .cfi_undefined r12
  .cfi_same_value r13
  .cfi_val_offset r14, 24
  .cfi_escape 0x10, 15, 2, 0x77, 8  # r15 is at rsp + 8.
  .cfi_escape 0x2e, 32              # GNU_args_size
  nop
  .cfi_escape 0x0f, 3, 0x76, 0x78, 6 # The CFA is at rbp - 8.
  nop
  nop
  .cfi_endproc
  .size subject, . - subject

pad:
  nop
personality:
  nop
bare:
  nop

  .section .gcc_except_table, "a"
table:
  .byte 0xff, 0xff, 1, 12
  .byte 0, 1, 0, 0
  .byte 1, 1, 5, 0
  .byte 2, 1, 5, 3
  .section .note.GNU-stack, "", @progbits
