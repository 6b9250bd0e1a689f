// Code with no table that only looks like a PLT stub never yields a frame that is not a caller. If
// it jumps to code that has a table, the backtrace is whole. Otherwise it ends there.
//
// RUN: %cc -O1 %s -shared-libgcc -o %t
// RUN: %unwound --walks LD_PRELOAD=%dropin %t | FileCheck %s
// CHECK:      jump through a slot: whole
// CHECK-NEXT: direct jump: whole
// CHECK-NEXT: jump to a jump: whole
// CHECK-NEXT: jump to code with no table: ended
// CHECK-NEXT: push and jump for a call: ended
// CHECK-NEXT: in a mapping of its own: whole

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unwind.h>

/* Each trampoline begins with the push that a hook has moved out of `hooked`, and int3 stands for a
   profiler's sample. What is pushed would pass for a return address. */
void by_slot(void), direct(void), by_jump(void), to_no_table(void), as_call(void);
void hooked_rest(void), after_call(void), decoy(void), call_with_decoy(void (*code)(void));
__asm__(".pushsection .text\n"
        "call_with_decoy: .cfi_startproc\n"
        "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "  lea decoy+1(%rip), %rbx\n"
        "  call *%rdi\n"
        "after_call: pop %rbx; .cfi_def_cfa_offset 8\n"
        "  ret; .cfi_endproc\n"
        "decoy: .cfi_startproc; nop; ret; .cfi_endproc\n"
        "hooked: .cfi_startproc\n"
        "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "hooked_rest: pop %rbx; .cfi_def_cfa_offset 8\n"
        "  ret; .cfi_endproc\n"
        "by_slot: push %rbx; int3\n"
        "1: jmp *rest_slot(%rip)\n"
        "direct: push %rbx; int3; {disp32} jmp hooked_rest\n"
        "by_jump: push %rbx; int3; {disp32} jmp 1b\n"
        "to_no_table: push %rbx; int3; jmp *bare_slot(%rip)\n"
        "bare: pop %rbx; ret\n"
        "as_call: mov %rbx, -8(%rsp); int3; push bare_return_slot(%rip); {disp32} jmp decoy\n"
        "bare_return: ret\n"
        ".data\n"
        "rest_slot: .quad hooked_rest\n"
        "bare_slot: .quad bare\n"
        "bare_return_slot: .quad bare_return\n"
        ".popsection");

static const char *volatile verdict;

static _Unwind_Reason_Code judge(struct _Unwind_Context *context, void *data) {
  (void)data;
  const _Unwind_Ptr address = _Unwind_GetIP(context);
  if (address != (_Unwind_Ptr)after_call && address != (_Unwind_Ptr)decoy + 1)
    return _URC_NO_REASON;
  verdict = address == (_Unwind_Ptr)after_call ? "whole" : "invented a frame";
  return _URC_NORMAL_STOP;
}

static void sample(int number) {
  (void)number;
  _Unwind_Backtrace(judge, NULL);
}

static void check(const char *name, void (*trampoline)(void)) {
  verdict = "ended";
  call_with_decoy(trampoline);
  printf("%s: %s\n", name, verdict);
}

int main(void) {
  signal(SIGTRAP, sample);
  check("jump through a slot", by_slot);
  check("direct jump", direct);
  check("jump to a jump", by_jump);
  check("jump to code with no table", to_no_table);
  check("push and jump for a call", as_call);

  char *code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void (*const target)(void) = hooked_rest;
  memcpy(code, "\x53\xcc\xff\x25\0\0\0\0", 8); /* push %rbx; int3; jmp *0(%rip) */
  memcpy(code + 8, &target, sizeof target);
  check("in a mapping of its own", (void (*)(void))code);
}
