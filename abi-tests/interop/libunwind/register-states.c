// unw_reg_states_iterate gives a function's rows, and a copy of one steps a frame as unw_step does.
//
// RUN: %with_header -O2 %s %link_ours -o %t
// RUN: %on_ours %t > %t.ours && FileCheck %s < %t.ours
// RUN: if test -e %nongnu; then %t | diff %t.ours -; fi

// CHECK:      rows: 0-{{[0-9]+}} {{[0-9]+}}-
// CHECK-NEXT: rows: 0-{{[0-9]+}} {{[0-9]+}}-
// CHECK:      stopped: -5

#include <libunwind.h>
#include <stdio.h>

#include "require.h"

struct search {
  unw_word_t address, start, next;
  _Alignas(16) char state[1024];
};

static int keep_state(void *token, void *state, size_t size, unw_word_t start, unw_word_t end) {
  struct search *search = token;
  REQUIRE(start == search->next && start < end && size <= sizeof search->state);
  search->next = end;
  printf(" %lu-%lu", start - search->start, end - search->start);
  if (start <= search->address && search->address < end)
    memcpy(search->state, state, size);
  return 0;
}

static int stop(void *token, void *state, size_t size, unw_word_t start, unw_word_t end) {
  (void)state, (void)size, (void)start, (void)end;
  ++*(int *)token;
  return -UNW_ESTOPUNWIND;
}

static unw_word_t value_of(unw_cursor_t *cursor, unw_regnum_t number) {
  unw_word_t value;
  REQUIRE(unw_get_reg(cursor, number, &value) == 0);
  return value;
}

static __attribute__((noinline)) void walk(void) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0);
  for (int frame = 0; frame < 4; frame++) {
    unw_proc_info_t info;
    REQUIRE(unw_get_proc_info(&cursor, &info) == 0);
    struct search search = {value_of(&cursor, UNW_REG_IP) - 1, info.start_ip, info.start_ip, ""};
    printf("rows:");
    const int result = unw_reg_states_iterate(&cursor, keep_state, &search);
    REQUIRE(search.next == info.end_ip);

    /* The state decides, and not where the frame is. */
    unw_context_t copy = context;
    unw_cursor_t applied = cursor;
    if (frame == 0) {
      REQUIRE(unw_init_local(&applied, &copy) == 0);
      REQUIRE(unw_set_reg(&applied, UNW_REG_IP, (unw_word_t)stop + 1) == 0);
    }
    printf(", iterated: %d, applied: %d\n", result, unw_apply_reg_state(&applied, search.state));
    REQUIRE(unw_step(&cursor) == 1);
    REQUIRE(value_of(&applied, UNW_REG_IP) == value_of(&cursor, UNW_REG_IP));
    REQUIRE(value_of(&applied, UNW_REG_SP) == value_of(&cursor, UNW_REG_SP));
  }
  int calls = 0;
  printf("stopped: %d\n", unw_reg_states_iterate(&cursor, stop, &calls));
  REQUIRE(calls == 1);
}

/* Its early return makes the compiler remember and restore a state. */
static __attribute__((noinline)) int descend(int depth, int count) {
  if (puts("") < 0 || count == 9)
    return depth + count;
  depth == 0 ? walk() : (void)descend(depth - 1, count);
  return printf("%d\n", depth + count);
}

int main(int count, char **arguments) {
  (void)arguments;
  descend(count, count);
}
