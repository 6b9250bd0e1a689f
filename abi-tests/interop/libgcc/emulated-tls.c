// Emulated TLS gives each thread its own aligned, initialised copy.
//
// RUN: %cc %s -o %t -lgcc_s && env LD_PRELOAD=%dropin LD_DEBUG=bindings %t 2> %t.log | FileCheck %s
// RUN: grep -F 'to %dropin' %t.log | grep __emutls_ | count 2
// CHECK:      main: 7, aligned 1, common 9
// CHECK-NEXT: thread: 7, aligned 1, common 9
// CHECK-NEXT: main again: 8, aligned 1, common 9

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

// What a compiler emits for each variable under -femulated-tls.
struct control {
  size_t size, alignment;
  void *reserved;
  const void *initial;
};

void *get_address(struct control *variable) __asm__("__emutls_get_address");
void register_common(struct control *variable, size_t size, size_t alignment,
                     const void *initial) __asm__("__emutls_register_common");

static const int seven = 7, nine = 9;
static struct control counter = {sizeof(int), 256, NULL, &seven}, common;

static void *show_and_increment(void *name) {
  int *value = get_address(&counter);
  printf("%s: %d, aligned %d, common %d\n", (char *)name, *value, (uintptr_t)value % 256 == 0,
         *(int *)get_address(&common));
  ++*value;
  return NULL;
}

int main(void) {
  register_common(&common, sizeof(int), _Alignof(int), &nine);
  show_and_increment("main");
  pthread_t thread;
  pthread_create(&thread, NULL, show_and_increment, "thread");
  pthread_join(thread, NULL);
  show_and_increment("main again");
}
