/* The unwinder sees no failure where a function's table forbids a throw: it is the personality that calls
   std::terminate. */
#include "unwind/throws/watchers.h"

#include "personality/lsda/local_lsda.h"
#include "unwind/core/base/message.h"

/* GCC leaves a call that must not throw out of the call-site table. */
static bool is_unlisted(const struct module *module, const struct watched_frame *frame,
                        uint64_t call) {
  struct local_lsda lsda;
  return frame->lsda != 0 && local_find_call_site(module, frame->lsda, frame->function_start, call,
                                                  &lsda) == UNCOIL_NO_TABLE;
}

/* At such a call libstdc++ reports a handler, and terminates in phase 2. libc++abi terminates as soon
   as it is asked. */
void log_if_forbidden(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame) {
  struct thrown thrown;
  struct module module;
  if ((event != THROW_ASKS && event != THROW_FINDS_HANDLER) || !thrown_find(exception, &thrown))
    return;
  const uint64_t call = frame->ip - (frame->is_interrupted ? 0 : 1);
  if (!module_find(call, &module))
    return;
  const struct cxx_catch *found = &thrown.header->found;
  const bool is_noexcept =
      event == THROW_FINDS_HANDLER
          ? found->lsda != 0 && found->landing_pad == 0
          : cxx_runtime_class(exception) == CXX_CLASS_LLVM && is_unlisted(&module, frame, call);
  if (is_noexcept || (event == THROW_FINDS_HANDLER && found->selector < 0))
    message("throw failed at 0x%lx (%s+0x%lx): %s; the mangled type is %s", frame->ip,
            module_path(&module), frame->ip - module.bias,
            is_noexcept
                ? "a noexcept function or a destructor must not throw, so std::terminate is called"
                : "the function's exception specification forbids it, so std::unexpected is called",
            thrown.name);
}
