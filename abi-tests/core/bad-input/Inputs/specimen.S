/* A library with one function, and room for a test to write that function's tables. */
  .text
  .globl specimen, specimen_return, specimen_pad, room

/* void specimen(void (*callee)(void), uint64_t rbp) */
specimen:
  .cfi_startproc /* Only so that the linker makes a PT_GNU_EH_FRAME. */
  push %rbp
  mov %rsi, %rbp
  call *%rdi
specimen_return:
  pop %rbp
  ret
specimen_pad:
  mov %rax, %rdi
  call *_Unwind_Resume@GOTPCREL(%rip)
  .fill 32, 1, 0xcc
  .cfi_endproc

  .bss
  .balign 4096
room:
  .zero 3 * 4096

  .section .note.GNU-stack, "", @progbits
