// Adds and removes ranges of every kind at random, and checks the whole index after each change. An
// overlap that goes uncounted would leave stale sites in the cache, and a false one would cool it.
// RUN: %cc -O1 -D_GNU_SOURCE -I%S/../.. %include %s -o %t && %t | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

#include "unwind/core/registry/code_index.c"

#define REQUIRE(condition) ((condition) ? (void)0 : (puts("not so: " #condition), exit(1)))

uint32_t lock_takeovers;

void *pool_take(struct pool *pool, size_t size, uint64_t kind) {
  (void)pool, (void)kind;
  return malloc(size);
}

void pool_give(struct pool *pool, void *cell) {
  (void)pool;
  free(cell);
}

enum { COUNT = 64 };
static struct code_range *live[COUNT];

static bool overlap(const struct code_range *range, const struct code *code) {
  return range != NULL && code_kind_of(range->rank) != CODE_RECORDS &&
         range->code.start < code->end && code->start < range->code.end;
}

static void check_beneath(uint64_t link) {
  if (link == 0 || is_range(link))
    return;
  struct code_node *node = pointer_at(link);
  check_beneath(node->child[0]);
  check_beneath(node->child[1]);
  REQUIRE(!review(node));
}

static size_t add(size_t slot, uint64_t room, uint64_t longest) {
  const uint64_t start = 0xfff00 + rand() % room;
  const struct code code = {.start = start, .end = start + 1 + rand() % longest};
  const enum code_kind kind = rand() % 4 != 0 ? CODE_TABLE : rand() % 4;
  const uint64_t version = code_index.version;
  const uint64_t counted = code_index.overlaps;
  struct code_range *range = code_index_add(kind, &code);
  size_t overlaps = 0;
  for (size_t i = 0; i < COUNT; i++)
    overlaps += kind != CODE_RECORDS && overlap(live[i], &code);
  REQUIRE((overlaps != 0) == (code_index.overlaps != counted));
  REQUIRE(overlaps == 0 || (code_index.version != version && code_index.latest == 0));
  live[slot] = range;
  return overlaps;
}

int main(void) {
  size_t overlaps = 0;
  // The index never forgets its longest range, so that grows.
  for (uint64_t longest = 1; longest <= 4096; longest *= 4) {
    for (uint64_t room = 1; room <= 65536; room *= 4) {
      for (size_t round = 0; round < 3000; round++) {
        const size_t slot = rand() % COUNT;
        if (live[slot] == NULL) {
          overlaps += add(slot, room, rand() % 8 == 0 ? longest : 1 + longest / 16);
        } else {
          code_index_remove(live[slot]);
          live[slot] = NULL;
        }
        check_beneath(code_index.root);
      }
    }
  }
  printf("%zu overlaps\n", overlaps);
  // CHECK: {{^[1-9][0-9]+}} overlaps
}
