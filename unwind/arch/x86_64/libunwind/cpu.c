/* The functions of nongnu's interface that depend on x86-64 alone. */
#include "compat/libunwind/cursor.h"
#include "unwind/arch/x86_64/unw/resume.h"

PUBLIC const char *unw_regname(unw_regnum_t number) {
  static const char names[][4] = {"RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP", "R8",
                                  "R9",  "R10", "R11", "R12", "R13", "R14", "R15", "RIP"};
  return (uint32_t)number < COUNT_OF(names) ? names[number] : "???";
}

/* The API numbers no floating-point register on x86-64. */
PUBLIC int unw_is_fpreg(unw_regnum_t number) {
  (void)number;
  return 0;
}

PUBLIC int unw_get_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t *value) {
  (void)cursor, (void)number, (void)value;
  return -UNW_EBADREG;
}

PUBLIC int unw_set_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t value) {
  (void)cursor, (void)number, (void)value;
  return -UNW_EBADREG;
}

/* The psABI's stub has 16 bytes, and is aligned so: jmp *slot(%rip); push $index; jmp first_stub. */
PUBLIC int unw_is_plt_entry(unw_cursor_t *cursor) {
  uint8_t stub[16];
  return uncoil_private_trace.read(inside(cursor)->frame.value[UNCOIL_RIP] & -sizeof stub, stub,
                                   sizeof stub) &&
         stub[0] == 0xff && stub[1] == 0x25 && stub[6] == 0x68 && stub[11] == 0xe9;
}

/* No header has it, but nongnu's library for other processes calls it. */
int _Ux86_64_setcontext(const ucontext_t *context);

PUBLIC int _Ux86_64_setcontext(const ucontext_t *context) {
  ucontext_t copy;
  load_bytes(address_of(context), &copy, offsetof(ucontext_t, uc_sigmask));
  resume_context(&copy);
  return -UNW_EBADFRAME;
}
