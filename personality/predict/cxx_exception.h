/* The header that a C++ runtime puts before its struct _Unwind_Exception (Itanium C++ ABI, 2.2.1).
   libstdc++ and libc++abi agree on it, but for where a dependent exception keeps its primary. */
#pragma once

#include "unwind/core/base/compiler.h"

/* What the personality leaves for phase 2 and __cxa_begin_catch, once it has found a handler. */
struct cxx_catch {
  int32_t handler_count;
  int32_t selector;
  uint64_t action_record, lsda, landing_pad, adjusted_pointer;
};

struct cxx_header {
  uint64_t llvm_primary; /* In libc++abi's dependent exceptions: the object. */
  uint64_t type;         /* In libstdc++'s dependent exceptions: the object. */
  uint64_t destructor, unexpected_handler, terminate_handler, next;
  struct cxx_catch found;
};

/* "GNUCC++" and "CLNGC++", then 1 in an exception that std::rethrow_exception made. */
#define CXX_CLASS_GNU UINT64_C(0x474e5543432b2b00)
#define CXX_CLASS_LLVM UINT64_C(0x434c4e47432b2b00)
enum { CXX_CLASS_DEPENDENT = 1, UNWIND_HEADER_BYTES = 32 };

ALWAYS_INLINE uint64_t cxx_runtime_class(const void *exception) {
  return load_word(address_of(exception)) & ~(uint64_t)CXX_CLASS_DEPENDENT;
}

ALWAYS_INLINE struct cxx_header *cxx_header_of(const void *exception) {
  return pointer_at(address_of(exception) - sizeof(struct cxx_header));
}

/* libcxxrt has libstdc++'s class, but its dependent exceptions keep the object elsewhere. */
ALWAYS_INLINE bool cxx_is_native(const void *exception) {
  if (load_word(address_of(exception)) == (CXX_CLASS_GNU | CXX_CLASS_DEPENDENT))
    return cxx_header_of(exception)->type != 0;
  const uint64_t class = cxx_runtime_class(exception);
  return class == CXX_CLASS_GNU || class == CXX_CLASS_LLVM;
}

/* These two are for native exceptions alone. */
ALWAYS_INLINE uint64_t cxx_thrown_object(const void *exception) {
  if (LIKELY((load_word(address_of(exception)) & CXX_CLASS_DEPENDENT) == 0))
    return address_of(exception) + UNWIND_HEADER_BYTES;
  const struct cxx_header *header = cxx_header_of(exception);
  return cxx_runtime_class(exception) == CXX_CLASS_GNU ? header->type : header->llvm_primary;
}

/* The address of the std::type_info. */
ALWAYS_INLINE uint64_t cxx_thrown_type(const void *exception) {
  if (load_word(address_of(exception)) == (CXX_CLASS_GNU | CXX_CLASS_DEPENDENT))
    exception = pointer_at(cxx_thrown_object(exception) - UNWIND_HEADER_BYTES);
  return cxx_header_of(exception)->type;
}
