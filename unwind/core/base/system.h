/* The system calls that the unwinder makes. They bypass libc, so they leave errno alone, are no
   cancellation points, and cannot re-enter an allocator or sanitizer that interposes them. */
#pragma once

#include "unwind/arch/cpu.h"
#include "unwind/core/base/memory.h"

/* <linux/futex.h> is not installed with every C library. */
enum { FUTEX_WAIT = 0, FUTEX_WAKE = 1, FUTEX_WAIT_PRIVATE = 128, FUTEX_WAKE_PRIVATE = 129 };

/* Asks the kernel whether the page that holds `address` can be read. */
bool system_page_is_readable(uint64_t address);

/* The same for every page of a range. */
bool system_range_is_readable(uint64_t address, uint64_t size);

/* This process's memory, probed at every read. */
extern HIDDEN const struct memory probed_memory;

/* Zeroed pages, or null. */
void *system_map(size_t size);
void system_unmap(void *pages, size_t size);
