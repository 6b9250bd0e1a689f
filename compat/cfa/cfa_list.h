/* The value of UNCOIL_CFA: a list such as "psabi,luajit=gcc". Pure, and shared with the command. */
#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/include/uncoil.h"

enum { CFA_LIST_MAX_BYTES = 1023, CFA_LIST_MAX_FILES = 32 };

struct cfa_list {
  uncoil_cfa_convention process;
  size_t file_count;
  struct {
    const char *name; /* In `text`. */
    uncoil_cfa_convention convention;
  } files[CFA_LIST_MAX_FILES];
  char text[CFA_LIST_MAX_BYTES + 1];
};

/* Returns null, or what is wrong with `value`, in which case the list is empty. */
const char *cfa_list_parse(const char *value, struct cfa_list *list);

/* What the last item that names the file says, or UNCOIL_CFA_DEFAULT. An item in another case,
   such as LuaJIT for luajit, counts if there is no other. */
uncoil_cfa_convention cfa_list_find(const struct cfa_list *list, const char *path);
