// The C library's debug file is found by its build id, and names a function that is not exported.
//
// REQUIRES: libc-debug-file
// RUN: %with_header -O1 %s %link_ours -o %t && %on_ours %t | FileCheck %s

// CHECK:      name_frames
// CHECK-NEXT: start_thread

#include <libunwind.h>
#include <pthread.h>
#include <stdio.h>

static void *name_frames(void *unused) {
  unw_context_t context;
  unw_cursor_t cursor;
  char name[64];
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  do
    puts(unw_get_proc_name(&cursor, name, sizeof name, NULL) == 0 ? name : "?");
  while (unw_step(&cursor) > 0);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, name_frames, NULL);
  return pthread_join(thread, NULL);
}
