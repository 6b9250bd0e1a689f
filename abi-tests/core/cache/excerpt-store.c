// Threads fill the store of excerpts. Each copy stays whole, equal ones are shared, and a full
// store refuses.
//
// RUN: %cc -O1 -I%root %include %s %root/personality/predict/excerpt_store.c -o %t && %t | FileCheck %s
// CHECK: kept 6553, each whole
// CHECK: an equal one is shared, a new one is refused
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "personality/predict/excerpt_store.h"

enum { SIZE = 32, THREADS = 4, EACH = 2000 };
static uint32_t numbers[THREADS * EACH];

static struct excerpt excerpt_for(size_t index) {
  return (struct excerpt){.head.landing_pad = (uint32_t)index, .rest[SIZE / 4] = (uint8_t)index};
}

static uint32_t keep(size_t index) {
  const struct excerpt excerpt = excerpt_for(index);
  return excerpt_keep(&excerpt, SIZE);
}

static void *fill(void *first) {
  for (size_t index = (uint32_t *)first - numbers, left = EACH; left > 0; left--, index++)
    if (numbers[index] == 0)
      numbers[index] = keep(index);
  return NULL;
}

int main(void) {
  numbers[0] = keep(0);
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, fill, &numbers[i * EACH]);
  for (size_t i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);

  size_t kept = 0;
  for (size_t index = 0; index < COUNT_OF(numbers); index++) {
    const struct excerpt expected = excerpt_for(index);
    kept += numbers[index] != 0;
    assert(numbers[index] == 0 ||
           memcmp(pointer_at(excerpt_address(numbers[index])), &expected, SIZE) == 0);
  }
  printf("kept %zu, each whole\n", kept);
  printf("an equal one is %s, a new one is %s\n", keep(0) == numbers[0] ? "shared" : "lost",
         keep(COUNT_OF(numbers)) == 0 ? "refused" : "taken");
}
