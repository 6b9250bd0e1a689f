/* Two threads park beneath frames that a thread-local chain describes, and beneath a function in
   the middle of a long registered section. */
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "../../../jit/Inputs/chained.h"
#include "park.h"

void __register_frame(const void *table);

enum { FUNCTIONS = 5000, CALLED = 4000 };
static uint8_t *trampoline, *functions;
static sem_t is_waiting;

static void register_section(void) {
  static struct {
    uint8_t cie[24];
    struct fde {
      uint32_t length, cie_distance;
      uint64_t start, size;
      uint8_t rules[8];
    } fdes[FUNCTIONS];
    uint32_t terminator;
  } table = {.cie = {20, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1}};
  functions = map_code(FUNCTIONS * RELAY_STRIDE);
  for (uint32_t i = 0; i < FUNCTIONS; i++) {
    const uint8_t frame = 8 + 16 * (i % 7);
    table.fdes[i] = (struct fde){28,
                                 28 + 32 * i,
                                 (uintptr_t)write_relay(functions + i * RELAY_STRIDE, frame),
                                 RELAY_BYTES,
                                 {0x40 + RELAY_ALLOCATED, 0x0e, frame + 8}};
  }
  table.fdes[1].start = UINT64_MAX;
  __register_frame(&table);
}

static FRAME void wait_for_ever(void) {
  sem_post(&is_waiting);
  for (;;)
    pause();
}

static FRAME void *second_thread(void *unused) {
  enter_chained(trampoline, "in the second thread", wait_for_ever);
  NO_TAIL_CALL;
  return unused;
}

static FRAME void innermost(void) {
  park();
  NO_TAIL_CALL;
}

static FRAME void between(void) {
  enter_chained(trampoline, "inner", innermost);
  NO_TAIL_CALL;
}

static FRAME void call_section(void) {
  ((relay)(functions + CALLED * RELAY_STRIDE))(between);
  NO_TAIL_CALL;
}

int main(void) {
  trampoline = write_chained(map_code(CHAINED_BYTES));
  const uncoil_context_chain chain = thread_local_chain();
  REQUIRE_OK(uncoil_jit_add_chain_provider(trampoline, CHAINED_BYTES, "range", &chain));
  register_section();
  pthread_t thread;
  sem_init(&is_waiting, 0, 0);
  REQUIRE(pthread_create(&thread, NULL, second_thread, NULL) == 0);
  sem_wait(&is_waiting);
  enter_chained(trampoline, "outer", call_section);
  return 1;
}
