// A frame in assembly that records its own %rsp, so that tests know both CFAs without asking any
// unwinder. The file that includes this defines frame_personality.
#ifndef TESTS_RECORDED_FRAME_H
#define TESTS_RECORDED_FRAME_H

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

#pragma GCC visibility push(hidden)

_Unwind_Reason_Code frame_personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                      struct _Unwind_Exception *exception,
                                      struct _Unwind_Context *context);

// Calls `callee` with 0x3333 in %rbx, or raises SIGILL if it is null.
void recorded_frame(void (*callee)(void));

// A landing pad for that frame. It stores DWARF registers 0 to 5 in `at_pad`, and returns.
void recorded_frame_pad(void);

extern struct { uintptr_t callers_sp, own_sp, at_pad[6]; } recorded;

#pragma GCC visibility pop

__asm__(".pushsection .text\n"
        "recorded_frame:\n"
        "  .cfi_startproc\n"
        "  .cfi_personality 0x1b, frame_personality\n"
        "  lea 8(%rsp), %rax\n"
        "  mov %rax, recorded(%rip)\n"
        "  push %rbx\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset rbx, -16\n"
        "  sub $48, %rsp\n"
        "  .cfi_def_cfa_offset 64\n"
        "  mov %rsp, recorded+8(%rip)\n"
        "  mov $0x3333, %ebx\n"
        "  test %rdi, %rdi\n"
        "  jnz 1f\n"
        "  ud2\n"
        "1:call *%rdi\n"
        "  jmp 2f\n"
        "recorded_frame_pad:\n"
        "  mov %rax, recorded+16(%rip)\n"
        "  mov %rdx, recorded+24(%rip)\n"
        "  mov %rcx, recorded+32(%rip)\n"
        "  mov %rbx, recorded+40(%rip)\n"
        "  mov %rsi, recorded+48(%rip)\n"
        "  mov %rdi, recorded+56(%rip)\n"
        "2:add $48, %rsp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  pop %rbx\n"
        "  .cfi_def_cfa_offset 8\n"
        "  .cfi_restore rbx\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".globl recorded_frame, recorded_frame_pad, recorded\n"
        ".hidden recorded_frame, recorded_frame_pad, recorded\n"
        ".bss\n"
        ".balign 8\n"
        "recorded: .zero 64\n"
        ".popsection");

static inline bool is_recorded_frame(struct _Unwind_Context *context) {
  return _Unwind_GetRegionStart(context) == (uintptr_t)recorded_frame;
}

static inline const char *meaning_of(uintptr_t cfa) {
  return cfa == recorded.callers_sp ? "psabi" : cfa == recorded.own_sp ? "gcc" : "neither";
}

#endif
