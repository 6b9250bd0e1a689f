/* The stack from which a C++ exception was thrown. The manual is unwind/throws/README.md. */
#ifndef UNCOIL_THROWS_H
#define UNCOIL_THROWS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From now on, each C++ exception that the process throws keeps its stack for as long as it lives.
   May be called again, from any thread. False if out of memory. */
bool uncoil_keep_throw_traces(void);

/* Stores the return addresses of an exception's first throw, innermost first, and returns how
   many: at most `capacity` and 128, or 0 if no trace was kept. `thrown_object` is the whole object,
   not a base; null means the exception that is unwinding this thread. Signal-safe. */
int uncoil_throw_trace_of(const void *thrown_object, void **addresses, int capacity);

#ifdef __cplusplus
}

#if __cplusplus >= 201103L
#include <exception>

/* The same for a stored exception. */
inline int uncoil_throw_trace(const std::exception_ptr &exception, void **addresses, int capacity) {
  /* In libstdc++ and in libc++, it is the object's address and nothing more. */
  const void *object;
  __builtin_memcpy(&object, static_cast<const void *>(&exception), sizeof object);
  return object != nullptr ? uncoil_throw_trace_of(object, addresses, capacity) : 0;
}

/* The same for the current exception, in a catch clause or a terminate handler. */
inline int uncoil_throw_trace(void **addresses, int capacity) {
  const std::exception_ptr current = std::current_exception();
  return current ? uncoil_throw_trace(current, addresses, capacity)
                 : uncoil_throw_trace_of(nullptr, addresses, capacity);
}
#endif
#endif
#endif
