/* The places where debug information may be, as GDB's manual ("Separate Debug Files") has them. */
#pragma once

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/span.h"

#define DEFAULT_DEBUG_DIRECTORY "/usr/lib/debug"

/* Either may be null. The strings must outlive the object that has them. */
struct search_paths {
  const char *debug_directories; /* Separated by colons. */
  const char *root;              /* Tried in front of every absolute path first. */
};

struct path_search {
  const struct search_paths *paths;
  struct arena *scratch;
  bool (*accepts)(void *data, const char *path);
  void *data;
};

/* Each offers paths until one is accepted, and returns whether one was. `rest` begins with a slash. */
bool search_path(const struct path_search *search, const char *path);
bool search_debug_directories(const struct path_search *search, const char *rest);
bool search_build_id(const struct path_search *search, struct span build_id, const char *suffix);

/* Adds a line to `*problems` for each debug directory that was asked for and cannot be searched. */
void check_debug_directories(const struct search_paths *paths, struct arena *arena,
                             const char **problems);

/* A build id in hexadecimal. */
const char *build_id_text(struct arena *arena, struct span build_id);
