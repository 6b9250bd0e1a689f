#include "unwind/trace/guess.h"

#include "unwind/core/step/stubs.h"
#include "unwind/trace/call.h"

/* How many further links must hold to vouch for a return address, if none of them follows a call. */
enum { VOUCHING_LINKS = 3 };

static bool is_mapped(const struct memory *code, uint64_t address) {
  uint8_t byte;
  return code->read(code->data, address, &byte, sizeof byte);
}

/* push %rbp; mov %rsp, %rbp, as assemblers encode it and as HotSpot and V8 may. */
static bool is_prologue(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address, "\x55\x48\x89\xe5") || CODE_IS(code, address, "\x55\x48\x8b\xec");
}

/* Whether an interrupted function has yet to set %rbp, or has given it back; if so, how many words
   lie below its return address. */
static bool has_no_frame(const uncoil_registers *frame, const struct memory *code,
                         uint64_t *words) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  if (frame->interrupted == 0)
    return false;
  *words = is_prologue(code, ip - 1);
  return *words != 0 || is_prologue(code, ip) ||
         (CODE_IS(code, ip, ENDBR64) && is_prologue(code, ip + sizeof ENDBR64 - 1)) ||
         CODE_IS(code, ip, "\xc3") /* ret */ ||
         !is_mapped(code, ip) /* A call through a wild pointer. */;
}

/* What a prologue leaves at %rbp. */
struct frame_link {
  uint64_t rbp, return_address;
};

static bool read_link(const struct memory *stack, uint64_t sp, uint64_t rbp,
                      struct frame_link *link) {
  return may_be_frame_pointer(sp, rbp) && memory_read_word(stack, rbp, &link->rbp) &&
         memory_read_word(stack, rbp + sizeof link->rbp, &link->return_address);
}

static bool follow_frame_pointer(const uncoil_registers *frame, const struct memory *stack,
                                 struct caller *caller) {
  const uint64_t rbp = frame->value[UNCOIL_RBP];
  struct frame_link link;
  if (!register_is_known(frame, UNCOIL_RBP) ||
      !read_link(stack, frame->value[UNCOIL_RSP], rbp, &link))
    return false;
  *caller = (struct caller){.registers.known = POSITION_REGISTERS | REGISTER_BIT(UNCOIL_RBP),
                            .cfa = rbp + sizeof link,
                            .return_slot = rbp + sizeof link.rbp,
                            .found_by = UNCOIL_FOUND_BY_FRAME_POINTER};
  caller->registers.value[UNCOIL_RSP] = caller->cfa;
  caller->registers.value[UNCOIL_RBP] = link.rbp;
  caller->registers.value[UNCOIL_RIP] = link.return_address;
  return true;
}

/* A goroutine's function returns into Go's runtime.goexit: int3 (padding); nop; HERE: call; nop. */
static bool starts_goroutine(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address - 2, "\xcc\x90\xe8") && CODE_IS(code, address + 5, "\x90\xcc");
}

/* %rbp there is 0, or is inherited from whoever made the fiber and would lead into that stack. */
static bool starts_stack(const struct memory *code, uint64_t address) {
  return code_starts_fiber(code, address) || starts_goroutine(code, address);
}

/* Interpreters and deoptimisers push return addresses that follow no call. Any pointer to a
   function looks the same, so such an address counts only if the chain holds beyond it. */
static bool is_plausible(const uncoil_registers *caller, const struct memory *code,
                         const struct memory *stack) {
  struct frame_link link = {caller->value[UNCOIL_RBP], caller->value[UNCOIL_RIP]};
  uint64_t sp = caller->value[UNCOIL_RSP];
  for (int count = 0;; count++) {
    const uint64_t address = link.return_address, rbp = link.rbp;
    const enum precursor precursor = precursor_of(code, address);
    if (precursor == PRECURSOR_CALL || is_signal_trampoline(code, address) ||
        starts_stack(code, address))
      return true;
    /* A frame that is returned to has its frame pointer already. */
    if (precursor == PRECURSOR_OTHER || is_prologue(code, address))
      return false;
    if (count == VOUCHING_LINKS)
      return true;
    if (!read_link(stack, sp, rbp, &link))
      return false;
    sp = rbp + sizeof link;
  }
}

/* Whether the frame has run nothing since the call that the stack's top returns from. That is so
   after a call into data, and at the start of a function with any prologue. */
static bool was_just_called(const uncoil_registers *frame, const struct memory *code,
                            const struct memory *stack) {
  uint64_t top;
  return frame->interrupted != 0 && memory_read_word(stack, frame->value[UNCOIL_RSP], &top) &&
         call_led_to_frame(code, top, frame);
}

uncoil_status guess_caller(const uncoil_registers *frame, const struct memory *code,
                           const struct memory *stack, struct caller *caller) {
  caller->cfa = 0;
  if (starts_stack(code, frame->value[UNCOIL_RIP]))
    return UNCOIL_END_OF_STACK;
  uint64_t words = 0;
  const bool found = was_just_called(frame, code, stack) || has_no_frame(frame, code, &words)
                         ? caller_by_stack_top(frame, words, stack, caller) == UNCOIL_OK
                         : follow_frame_pointer(frame, stack, caller);
  if (found && is_plausible(&caller->registers, code, stack))
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}
