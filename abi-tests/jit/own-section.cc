// A program or library whose start file registers its own .eh_frame. If the file has a search table,
// the section is not read until a throw needs it.
// RUN: %cc -O1 -fPIC -DMUST_NOT_BE_READ -c %S/Inputs/start-file.c -o %t.eh-frame-hdr.o
// RUN: %cc -O1 -fPIC -c %S/Inputs/start-file.c -o %t.no-eh-frame-hdr.o
// RUN: for header in eh-frame-hdr no-eh-frame-hdr; do \
// RUN:   %cxx -O1 -Wl,--$header %t.$header.o %s -o %t && %preloaded %t | FileCheck %s && \
// RUN:   %cxx -O1 -Wl,--$header -fPIC -shared %t.$header.o %s -o %t.so && %cxx %t.so -o %t && \
// RUN:   %preloaded %t | FileCheck %s || exit; done
// CHECK: caught 20
#include <cstdio>

int main() {
  int caught = 0;
  for (int i = 0; i < 20; i++) {
    try {
      throw 1;
    } catch (int) {
      caught++;
    }
  }
  std::printf("caught %d\n", caught);
}
