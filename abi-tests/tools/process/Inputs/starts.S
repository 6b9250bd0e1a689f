/* Rests beneath a function with no table, or with an argument on a fiber that starts as glibc's do. */
#include <sys/syscall.h>

.macro function name
  .type \name, @function
\name:
.endm

  .globl _start
function _start
  cmpq $1, (%rsp)
  jne 1f
  call no_table
1:
  push $start_context
  jmp rest

function no_table
  call rest

function rest
  .cfi_startproc
  mov $SYS_write, %eax
  mov $1, %edi
  mov $newline, %esi
  mov $1, %edx
  syscall
  mov $SYS_pause, %eax
  syscall
  ud2
  .cfi_endproc

function neighbour
  .cfi_startproc
  nop
  .balign 16
  .cfi_endproc

function start_context
  .cfi_startproc
  endbr64
  mov %rbx, %rsp
  mov (%rsp), %rdi
  test %rdi, %rdi
  je start_context
  .cfi_endproc

newline:
  .ascii "\n"
  .section .note.GNU-stack, "", @progbits
