/* The bodies of the entry points in entry.S. Each gets a walk that holds its caller's registers. */
#pragma once

#include "unwind/core/walk/walk.h"

int fill_backtrace(void **addresses, int capacity, struct walk *walk);
uncoil_status init_cursor(uncoil_cursor *cursor, struct walk *walk);
