/* The warm path of array backtraces, which need only %rip, %rsp and %rbp.

   Such a step fits one word together with its address, so it is one load from a small table where
   the site cache takes two, and needs no sequence number. Words are copied from sites of permanent
   modules, and so never go stale; if code is ever registered over a module's, the table is given
   up. Throws never touch it. */
#pragma once

#include "unwind/core/walk/walk.h"

/* Stores the addresses from the walk's frame on, and returns how many. Leaves the walk where it is.
   Sets `*is_done` if it reached the outermost frame; short of that and of `capacity`, the next frame
   needs a full walk. */
int dense_backtrace(struct walk *walk, void **addresses, int capacity, bool *is_done);
