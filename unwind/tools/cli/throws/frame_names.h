/* Functions and source lines for a recording's frames. */
#pragma once

#include "unwind/tools/cli/throws/listener.h"
#include "unwind/tools/lines/debug_info.h"

/* One function at a frame. Each string is null if unknown. */
struct frame_name {
  const char *function, *symbol; /* Demangled, and as the compiler wrote it. */
  const char *file;
  uint32_t line;
  const char *module;
  uint64_t address;     /* In the module's file, if there is one. */
  bool is_signal_frame; /* The next frame was interrupted, and made no call. */
  bool is_generated;    /* It is in no file. */
  /* It has a personality but no table for it, as an interpreter's frame has. */
  bool has_bare_personality;
  const struct frame_name *inlined_at; /* Null for the function that has the frame. */
};

/* Fill in the first four, and zero the rest. It is never freed, as the command ends with it. */
struct frame_namer {
  struct snapshot snapshot;
  const struct listener *listener; /* May be null. */
  const char *process_directory;   /* In /proc, or null. */
  const char *debug_directories;   /* May be null. */

  struct arena arena;
  struct line_reader reader;
  struct known_frame **names; /* A hash table. */
  size_t name_count;
  /* While `is_closed`, a frame that is new gets no name, and sets `has_refused`. */
  bool is_closed, has_refused;
  struct named_file *files;
  struct thrown_type *types; /* By reference. */
  struct code_namer code_namer;
};

/* The innermost function at a frame. Never null. */
const struct frame_name *name_frame(struct frame_namer *namer, uint64_t frame, bool is_interrupted);

/* Whether name_frame has been asked for it, as a return address. */
bool frame_is_named(const struct frame_namer *namer, uint64_t frame);

/* The file that has a frame, or null; and the frame's address there. */
struct object *object_of_frame(struct frame_namer *namer, uint64_t frame, uint64_t *address);

/* The path of a frame's file, or null. It opens nothing. */
const char *module_of_frame(struct frame_namer *namer, uint64_t frame);

/* Whether the frame's file carries an unwinder that is not uncoil, as after -static-libgcc. */
bool frame_has_other_unwinder(struct frame_namer *namer, uint64_t frame);

/* Adds a line for whatever has stood in the way of a name. */
void add_naming_problems(const struct frame_namer *namer, struct arena *arena, const char **lines);

/* Never null. `name` is returned if it is not mangled. */
const char *demangled(const char *name, struct arena *arena);
