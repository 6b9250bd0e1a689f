/* What the report knows of each language: its exceptions' names, and its runtime's own frames. */
#pragma once

#include "unwind/tools/cli/throws/frame_names.h"

enum throw_language {
  LANGUAGE_OTHER,
  LANGUAGE_CXX,
  LANGUAGE_RUST,
  LANGUAGE_LUA,
  LANGUAGE_ADA,
  LANGUAGE_D
};

struct thrown_type {
  enum throw_language language;
  const char *name;
};

/* False if the reference is not to a type. */
bool find_type(struct frame_namer *namer, uint32_t reference, bool is_forced,
               struct thrown_type *type);

/* `path` may be null. */
bool is_runtime_module(const char *path);
bool is_runtime_function(const struct frame_name *name, enum throw_language language);

/* Whether a frame is LuaJIT's interpreter or compiled code, and so stands for Lua functions. */
bool is_lua_code(const struct frame_name *name, enum throw_language language);

/* Whether it is one of the calls by which C runs Lua code and catches its errors. */
bool is_protected_lua_call(const struct frame_name *name);

/* Whether it is the function behind `throw;` or std::rethrow_exception. */
bool is_rethrowing_function(const struct frame_name *name);

/* Whether it is one through which the C++ runtime comes to call the terminate handler. */
bool is_terminating_function(const struct frame_name *name);

/* Whether it is how the runtime, or Clang's code, refuses an exception that a function forbids. */
bool is_refusing_function(const struct frame_name *name);

/* Whether Rust's table for a frame has a filter at the call. A handler is found there, but it aborts. */
bool is_rust_abort(struct frame_namer *namer, uint64_t frame);

/* Whether the function is a C++ destructor. */
bool is_destructor(const struct frame_name *name);
