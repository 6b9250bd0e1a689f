/* Reads the input as a perf map, and as a Rust symbol in each mangling. */
#include <stdlib.h>

#include "abi-tests/fuzz/target.h"
#include "unwind/tools/process/perf_names.h"
#include "unwind/tools/process/rust_legacy.h"
#include "unwind/tools/process/rust_v0.h"

enum { MAX_QUERIES = 16, PREFIX_BYTES = 3, NAME_BYTES = 512 };

/* The answer is the last line in the file that covers the address. */
static void check_search(const struct ranges *names, uint64_t address) {
  const char *last = NULL;
  for (size_t i = 0; i < names->count; i++)
    if (address >= names->at[i].start && address < names->at[i].end &&
        (last == NULL || (const char *)names->at[i].item > last))
      last = names->at[i].item;
  struct symbol symbol = {0};
  assert(perf_names_search(names, address, &symbol) == (last != NULL));
  assert(symbol.name == last && symbol.start <= address);
  assert(last == NULL || (last[0] != '\0' && strchr(last, '\n') == NULL));
}

static bool read_perf_map(const uint8_t *data, size_t size) {
  char *text = memcpy(calloc(size + 1, 1), data, size);
  struct arena arena = {0};
  struct ranges names = {0};
  assert(perf_names_parse(text, size, &names, &arena));
  for (size_t i = 0; i < MAX_QUERIES && i < names.count; i++) {
    assert(names.at[i].start < names.at[i].end);
    check_search(&names, names.at[i].start);
    check_search(&names, names.at[i].end);
  }
  arena_release(&arena);
  free(text);
  return names.count != 0;
}

static bool demangle(void (*print)(struct rust_text *), const uint8_t *data, size_t size) {
  char name[NAME_BYTES] = "";
  struct rust_text text = {.at = (const char *)data,
                           .end = (const char *)data + size,
                           .out = name,
                           .out_end = name + sizeof name};
  print(&text);
  assert(text.at >= (const char *)data && text.at <= (const char *)data + size);
  assert(text.out < text.out_end && (text.failed || *text.out == '\0'));
  return !text.failed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input_was_refused = !read_perf_map(data, size);
  if (size >= PREFIX_BYTES) {
    input_was_refused &= !demangle(rust_print_v0, data + strlen("_R"), size - strlen("_R"));
    input_was_refused &= !demangle(rust_print_legacy, data + strlen("_ZN"), size - strlen("_ZN"));
  }
  return 0;
}
