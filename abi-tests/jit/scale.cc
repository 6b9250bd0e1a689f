// 400,000 functions come and go in any order, simple ones within 150 bytes each, and their memory
// goes back to the kernel. The test prints what it measured.
// RUN: %cxx -O2 %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s
#include "Inputs/tables.h"

#include <initializer_list>
#include <sys/prctl.h>

constexpr uint32_t COUNT = 400000, BUDGET = 150, THROW_EVERY = 97;
enum Order { ASCENDING, DESCENDING, SHUFFLED };
static uint32_t order[COUNT];
static Section<1> *sections;
static uint8_t *code;
static long kept; // Bytes that removals left resident, which later functions use again.

static long anonymous_bytes() {
  FILE *file = fopen("/proc/self/smaps_rollup", "r");
  REQUIRE(file != nullptr);
  char line[128];
  while (fgets(line, sizeof line, file) != nullptr && strncmp(line, "Anonymous:", 10) != 0)
    continue;
  fclose(file);
  return 1024 * strtol(line + 10, nullptr, 10);
}

static void arrange(Order how) {
  static unsigned seed;
  for (uint32_t i = 0; i < COUNT; i++)
    order[i] = how == DESCENDING ? COUNT - 1 - i : i;
  if (how == SHUFFLED)
    shuffle(order, COUNT, ++seed);
}

static uint8_t *function(uint32_t i) {
  return code + i * RELAY_STRIDE;
}

static void build(uint32_t i, const char *name) {
  const uint8_t frame = function(i)[RELAY_ALLOCATED - 1];
  REQUIRE_OK(uncoil_jit_commit(describe_relay(name, frame), function(i), RELAY_BYTES));
}

static void build_named(uint32_t i) {
  char name[32];
  snprintf(name, sizeof name, "function_%07u", i);
  build(i, name);
}

static void remove_built(uint32_t i) {
  REQUIRE_OK(uncoil_jit_remove(function(i)));
}

// What remains after `gone` removals is found, and nothing else is.
static void check_all(uint32_t gone) {
  for (uint32_t i = 0; i < COUNT; i++) {
    REQUIRE((fde_of(function(order[i])) != nullptr) == (i >= gone));
    if (i >= gone && i % THROW_EVERY == 0)
      REQUIRE(throws_through((relay)function(order[i])));
  }
}

static void cycle(const char *title, Order in, Order out, void (*add)(uint32_t),
                  void (*remove)(uint32_t)) {
  arrange(in);
  const long before = anonymous_bytes();
  for (uint32_t i : order)
    add(i);
  const long peak = anonymous_bytes();

  arrange(out);
  for (uint32_t i = 0; i < COUNT / 2; i++)
    remove(order[i]);
  const long before_throws = anonymous_bytes();
  check_all(COUNT / 2);
  const long site_cache = anonymous_bytes() - before_throws;
  for (uint32_t i = COUNT / 2; i < COUNT; i++)
    remove(order[i]);

  const long used = peak - before + kept;
  kept += anonymous_bytes() - before - site_cache;
  printf("%s: %.1f bytes each, %.1f kept\n", title, (double)used / COUNT, (double)kept / COUNT);
  REQUIRE(used <= (long)BUDGET * COUNT && kept < used / 25);
}

// What larger frames add. They are described and never run.
static void weigh_frame(const char *name, uint32_t pushes) {
  const uncoil_register saved[] = {UNCOIL_RBP, UNCOIL_RBX, UNCOIL_R12,
                                   UNCOIL_R13, UNCOIL_R14, UNCOIL_R15};
  const long before = anonymous_bytes();
  for (uint32_t i = 0; i < COUNT; i++) {
    uncoil_jit_builder *builder = uncoil_jit_begin(name);
    size_t offset = 0;
    uncoil_jit_push(builder, ++offset, UNCOIL_RBP);
    uncoil_jit_set_frame_register(builder, ++offset, UNCOIL_RBP, 0);
    for (uint32_t next = 1; next <= pushes; next++)
      uncoil_jit_push(builder, ++offset, saved[next]);
    for (uint32_t left = pushes + 1; left != 0; left--)
      uncoil_jit_pop(builder, ++offset, saved[left - 1]);
    REQUIRE_OK(uncoil_jit_commit(builder, function(i), RELAY_STRIDE));
  }
  const double each = (double)(anonymous_bytes() - before + kept) / COUNT;
  printf("frame pointer, %u pushes, %zu letters: %.1f bytes each\n", pushes, strlen(name), each);
  for (uint32_t i = 0; i < COUNT; i++)
    remove_built(i);
  kept += anonymous_bytes() - before;
}

int main() {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // Huge pages would round the figures.
  code = map_code(COUNT * RELAY_STRIDE);
  sections = new Section<1>[COUNT];
  for (uint32_t i = 0; i < COUNT; i++)
    sections[i].generate(function(i));

  // First, since it could not use again what the builder keeps.
  // CHECK: __register_frame: {{.*}} bytes each
  cycle(
      "__register_frame", DESCENDING, SHUFFLED, [](uint32_t i) { __register_frame(&sections[i]); },
      [](uint32_t i) { __deregister_frame(&sections[i]); });
  // CHECK: unnamed: {{.*}} bytes each
  cycle(
      "unnamed", ASCENDING, DESCENDING, [](uint32_t i) { build(i, ""); }, remove_built);
  // CHECK: names of 16 letters: {{.*}} bytes each
  cycle("names of 16 letters", SHUFFLED, SHUFFLED, build_named, remove_built);
  // CHECK: frame pointer, 0 pushes, 0 letters: 12{{.}}.
  // CHECK: frame pointer, 0 pushes, 16 letters: 14{{.}}.
  // CHECK: frame pointer, 2 pushes, 0 letters: 14{{.}}.
  // CHECK: frame pointer, 2 pushes, 16 letters: 15{{.}}.
  // CHECK: frame pointer, 5 pushes, 0 letters: 15{{.}}.
  // CHECK: frame pointer, 5 pushes, 16 letters: 16{{.}}.
  for (uint32_t pushes : {0, 2, 5})
    for (const char *name : {"", "function_1234567"})
      weigh_frame(name, pushes);
}
