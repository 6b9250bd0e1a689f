// A provider's chain of saved contexts is followed from outside the process, and in its core.
//
// REQUIRES: kernel-cores
// RUN: %cc -O1 -D_GNU_SOURCE -pthread %s %inspect -o %t
// RUN: %running %t -- '%uncoil stack $PID' | FileCheck %s
// RUN: %running %t -- '%uncoil stack --json $PID' | grep -c '"found_by": "provider"' | grep -x 3
// RUN: %dump-core %t.core 0x33 %t && %uncoil stack --core %t.core | FileCheck %s && rm %t.core
//
// CHECK:      park+
// CHECK-NEXT: link_and_call+
// CHECK-NEXT: second+0x{{[0-9a-f]+}} [registered]{{$}}
// CHECK-NEXT: enter_chained+{{.*}}){{$}}
// CHECK-NEXT: go_deeper+
// CHECK-NEXT: link_and_call+
// CHECK-NEXT: first+0x{{[0-9a-f]+}} [registered]{{$}}
// CHECK-NEXT: enter_chained+
// CHECK-NEXT: main+
// CHECK:      _start+
// CHECK:      in a thread+0x{{[0-9a-f]+}} [registered]{{$}}
// CHECK-NEXT: enter_chained+
// CHECK-NEXT: run+
//
// RUN: %running %t lost -- '! %uncoil stack $PID' | FileCheck %s --check-prefix=LOST
// LOST:      trampoline+0x{{[0-9a-f]+}} [registered]
// LOST-NEXT: (the frame provider's chain has no context for this frame)
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <uncoil/inspect.h>
#include <uncoil/jit.h>

#include "../../jit/Inputs/chained.h"
#include "Inputs/park.h"

static uint8_t *code;
static sem_t has_entered;
static bool loses_chain;

static void rest(void) {
  sem_post(&has_entered);
  pause();
}

static void *run(void *unused) {
  enter_chained(code, "in a thread", rest);
  return unused;
}

static bool read_all_but_chain(void *process, uint64_t address, void *out, size_t size) {
  return address != (uintptr_t)&newest_context &&
         uncoil_process_target(process)->read(process, address, out, size);
}

/* A copy of the process's target passes the provider, unless the chain is outside its memory, or
   it has no step_provider. */
static void walk_by_targets(void) {
  uncoil_process *self = uncoil_process_open_self(NULL, NULL);
  const uncoil_target whole = *uncoil_process_target(self);
  uncoil_target targets[] = {whole, whole, whole, whole};
  targets[1].read = read_all_but_chain;
  targets[2].step_provider = NULL;
  targets[3].size = offsetof(uncoil_target, step_provider);
  for (size_t i = 0; i < 4; i++) {
    uncoil_cursor own, cursor;
    uncoil_cursor_init(&own);
    uncoil_status end =
        uncoil_cursor_init_target(&cursor, uncoil_cursor_registers(&own), &targets[i]);
    while (end == UNCOIL_OK)
      end = uncoil_cursor_step(&cursor);
    REQUIRE(end == (i == 0 ? UNCOIL_END_OF_STACK : UNCOIL_PROVIDER_FAILED));
  }
  uncoil_process_close(self);
}

static void go_deeper(void) {
  walk_by_targets();
  if (loses_chain)
    newest_context = NULL;
  enter_chained(code, "second", park);
  NO_TAIL_CALL;
}

int main(int argc, char **argv) {
  (void)argv;
  loses_chain = argc > 1;
  code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const uncoil_context_chain chain = thread_local_chain();
  REQUIRE(uncoil_jit_add_chain_provider(write_chained(code), CHAINED_BYTES, "trampoline", &chain) ==
          UNCOIL_OK);
  pthread_t thread;
  REQUIRE(sem_init(&has_entered, 0, 0) == 0 && pthread_create(&thread, NULL, run, NULL) == 0);
  sem_wait(&has_entered);
  enter_chained(code, "first", go_deeper);
  return 1;
}
