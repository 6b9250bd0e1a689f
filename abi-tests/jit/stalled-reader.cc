// A thread that is held up while it searches a table, as by a collector or a busy machine, keeps
// that table from being deregistered: its owner would free it next.
// RUN: %cxx -O1 -pthread %include %s %link -o %t && %t
#include "Inputs/tables.h"

#include <atomic>
#include <semaphore.h>
#include <signal.h>
#include <thread>
#include <unistd.h>

alignas(4096) static union Page {
  Section<5> section;
  char bytes[4096];
} page = {{}};
static sem_t has_stalled;
static std::atomic<bool> has_gone_on;

static void stall(int) {
  mprotect(&page, sizeof page, PROT_READ | PROT_WRITE);
  sem_post(&has_stalled);
  usleep(700000);
  has_gone_on = true;
}

int main() {
  uint8_t *code = map_code(5 * RELAY_STRIDE);
  page.section.generate(code);
  __register_frame(&page.section);
  sem_init(&has_stalled, 0, 0);
  signal(SIGSEGV, stall);
  REQUIRE(mprotect(&page, sizeof page, PROT_NONE) == 0);
  std::thread reader(fde_of, code + RELAY_STRIDE);
  sem_wait(&has_stalled);
  __deregister_frame(&page.section);
  REQUIRE(has_gone_on);
  reader.join();
}
