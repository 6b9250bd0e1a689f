// Programs from GCC 4.8 and 4.9 read __cpu_model from libgcc_s. An executable has its own copy of
// it, which the library must fill in; position-independent code reads the library's.
//
// RUN: %cc -fno-pie -no-pie %s -o %t.copy -lgcc_s && %cc -fPIC %s -o %t.shared -lgcc_s
// RUN: %t.shared > %t.system && FileCheck %s < %t.system
// RUN: env LD_PRELOAD=%dropin %t.copy | diff %t.system -
// RUN: env LD_PRELOAD=%dropin LD_DEBUG=bindings %t.shared 2> %t.log | diff %t.system -
// RUN: grep -F 'to %dropin' %t.log | grep __cpu_indicator_init
// CHECK: at start: vendor {{[1-9].*}} SSE2 1
// CHECK: initialising returns 0
// CHECK: afterwards: vendor {{[1-9].*}} SSE2 1

#include <stdio.h>

extern struct { unsigned vendor, type, subtype, features; } cpu_model;
int cpu_indicator_init(void);
__asm__(".symver cpu_model, __cpu_model@GCC_4.8.0");
__asm__(".symver cpu_indicator_init, __cpu_indicator_init@GCC_4.8.0");

enum { SSE2_BIT = 4 };

static void show(const char *when) {
  printf("%s: vendor %u type %u subtype %u features %x SSE2 %u\n", when, cpu_model.vendor,
         cpu_model.type, cpu_model.subtype, cpu_model.features, cpu_model.features >> SSE2_BIT & 1);
}

int main(void) {
  show("at start");
  printf("initialising returns %d\n", cpu_indicator_init());
  show("afterwards");
}
