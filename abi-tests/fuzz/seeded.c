/* Drives a fuzz target with the same inputs every time: its seeds, and mutations of them.
   usage: TARGET RUNS FAILURE_FILE SEED... */
#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "abi-tests/fuzz/target.h"

enum { MAX_SEEDS = 64, MAX_SEED_BYTES = 1 << 20, FIXED_ARGUMENTS = 3 };

static struct input {
  uint8_t *data;
  size_t size;
} seeds[MAX_SEEDS], current;
static const char *failure_file;

static void save_input(void) {
  const int file = open(failure_file, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (write(file, current.data, current.size) >= 0)
    dprintf(STDERR_FILENO, "The input is in %s\n", failure_file);
}

static void on_abort(int number) {
  save_input();
  _exit(128 + number);
}

/* gcc's UBSan has a runtime of its own, which knows nothing of the death callback. */
const char *__ubsan_default_options(void);
const char *__ubsan_default_options(void) {
  return "abort_on_error=1";
}

static size_t random_below(size_t limit) {
  return (size_t)lrand48() % limit; /* POSIX fixes its sequence. */
}

static void mutate(struct input input) {
  static const uint64_t edges[] = {0, 1, 0x7f, 0x80, UINT64_MAX, INT32_MAX, UINT64_C(1) << 63};
  const size_t at = random_below(input.size), from = random_below(input.size);
  const size_t room = input.size - (at > from ? at : from);
  const size_t width = (size_t)1 << random_below(4);
  const size_t size = width < room ? width : room;
  switch (random_below(4)) {
  case 0:
    input.data[at] = (uint8_t)random_below(256);
    break;
  case 1:
    input.data[at] += (uint8_t)(random_below(17) - 8);
    break;
  case 2:
    memcpy(input.data + at, &edges[random_below(COUNT_OF(edges))], size);
    break;
  default:
    memmove(input.data + at, input.data + from, size);
  }
}

/* In a block of its own size, so that ASan sees a read past either end. */
static void try_input(struct input seed, size_t size, size_t mutations) {
  current = (struct input){malloc(size), size};
  memcpy(current.data, seed.data, size);
  while (size != 0 && mutations-- > 0)
    mutate(current);
  LLVMFuzzerTestOneInput(current.data, size);
  free(current.data);
}

static struct input read_seed(const char *path) {
  FILE *file = fopen(path, "rb");
  assert(file != NULL);
  struct input seed = {malloc(MAX_SEED_BYTES), 0};
  seed.size = fread(seed.data, 1, MAX_SEED_BYTES, file);
  assert(feof(file));
  fclose(file);
  return seed;
}

int main(int argc, char **argv) {
  assert(argc > FIXED_ARGUMENTS && argc - FIXED_ARGUMENTS <= MAX_SEEDS);
  const size_t runs = strtoul(argv[1], NULL, 10), count = (size_t)argc - FIXED_ARGUMENTS;
  failure_file = argv[2];
  __sanitizer_set_death_callback(save_input);
  signal(SIGABRT, on_abort);
  srand48(1);
  for (size_t i = 0; i < count; i++) {
    seeds[i] = read_seed(argv[FIXED_ARGUMENTS + i]);
    try_input(seeds[i], seeds[i].size, 0);
    assert(!input_was_refused);
  }
  for (size_t run = 0; run < runs; run++) {
    const struct input seed = seeds[run % count];
    const size_t size = random_below(8) == 0 ? random_below(seed.size + 1) : seed.size;
    try_input(seed, size, 1 + random_below(4 + size / 128));
  }
  printf("%s: %zu seeds and %zu mutations passed\n", basename(argv[0]), count, runs);
  return 0;
}
