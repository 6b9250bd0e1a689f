/* What the report knows of each language: its exceptions' names, and its runtime's own frames. */
#pragma once

#include "unwind/tools/cli/throws/frame_names.h"

enum throw_language { LANGUAGE_OTHER, LANGUAGE_CXX, LANGUAGE_RUST, LANGUAGE_LUA };

struct thrown_type {
  enum throw_language language;
  const char *name;
};

struct thrown_type describe_type(const struct recorded_entry *type, bool is_forced,
                                 struct arena *arena);

/* `path` may be null. */
bool is_runtime_module(const char *path);
bool is_runtime_function(const struct frame_name *name, enum throw_language language);

/* Whether it is the function behind `throw;` or std::rethrow_exception. */
bool is_rethrowing_function(const struct frame_name *name);

/* Whether it is one through which the C++ runtime comes to call the terminate handler. */
bool is_terminating_function(const struct frame_name *name);
