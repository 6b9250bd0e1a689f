/* The object and type of a C++ exception, found without trusting it. Its class does not fix the
   layout of its header, and the library that had its type may have been unloaded. */
#pragma once

#include "personality/predict/cxx_exception.h"
#include "unwind/core/abi/watch.h"

struct thrown {
  uint64_t object;
  uint64_t type;                   /* A std::type_info. */
  const char *name;                /* Mangled, and readable to its end. */
  struct cxx_header *header;       /* This exception's. */
  struct cxx_header *first_header; /* The one that was made with the object. */
};

static inline bool has_cxx_class(const struct exception *exception) {
  return cxx_runtime_class(exception) == CXX_CLASS_GNU ||
         cxx_runtime_class(exception) == CXX_CLASS_LLVM;
}

/* False if it is not a C++ exception, or no layout that is known leads to a real std::type_info. */
bool thrown_find(const struct exception *exception, struct thrown *thrown);

/* The exception that was made with the object. std::rethrow_exception throws another. */
static inline const struct exception *thrown_first_exception(const struct thrown *thrown) {
  return pointer_at(thrown->object - UNWIND_HEADER_BYTES);
}
