/* Loads the input as a module that begins with a std::type_info and an LSDA. Where an answer is said
   to be constant, reads what a personality would, with no bounds: the action table, its types and
   the thrown type's bases. */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "abi-tests/fuzz/target.h"
#include "personality/lsda/local_lsda.h"
#include "personality/predict/predict.h"
#include "unwind/core/base/system.h"

enum { MAX_BYTES = PAGE_BYTES, WRITABLE_BYTES = 64 };
enum { LSDA_OFFSET = 56, FUNCTION = 0x1000, CALL_SITES = 4 };

static Elf64_Phdr headers[2];
static const struct module loaded = {.headers = headers, .header_count = COUNT_OF(headers)};

/* In place of the loader. */
bool module_find(uint64_t address, struct module *module) {
  *module = loaded;
  return module_segment(module, address) != NULL || address - FUNCTION < CALL_SITES;
}

/* In place of the kernel, which would let a wild pointer read AddressSanitizer's own memory. */
bool system_range_is_readable(uint64_t address, uint64_t size) {
  (void)address, (void)size;
  return false;
}

/* At its own address, so that it can hold pointers. All but its end is read-only after relocation. */
static void load(const uint8_t *data, size_t size) {
  static void *image;
  if (image == NULL)
    image = mmap(pointer_at(INPUT_ADDRESS), 2 * (size_t)MAX_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(address_of(image) == INPUT_ADDRESS);
  ASAN_POISON_MEMORY_REGION(image, 2 * (size_t)MAX_BYTES);
  ASAN_UNPOISON_MEMORY_REGION(image, size);
  memcpy(image, data, size);
  headers[0] = (Elf64_Phdr){
      .p_type = PT_LOAD, .p_flags = PF_R | PF_W, .p_vaddr = INPUT_ADDRESS, .p_memsz = size};
  headers[1] = (Elf64_Phdr){
      .p_type = PT_GNU_RELRO, .p_vaddr = INPUT_ADDRESS, .p_memsz = size - WRITABLE_BYTES};
}

static uint64_t constant_at(uint64_t address) {
  assert(address - INPUT_ADDRESS <= headers[1].p_memsz - sizeof address);
  return load_word(address);
}

/* The name of the type_info's own class, which must be one of the runtime's. */
static const char *class_name(uint64_t type) {
  static const char prefix[] = "N10__cxxabiv1";
  const char *name = pointer_at(constant_at(constant_at(constant_at(type) - 8) + 8));
  assert(strncmp(name, prefix, sizeof prefix - 1) == 0);
  return name + sizeof prefix - 1;
}

/* A circle of bases would overflow the stack. */
static void check_thrown_type(uint64_t type) { /* NOLINT(misc-no-recursion) */
  const char *name = class_name(type);
  assert(strstr(name, "pointer") == NULL);
  if (strcmp(name, "20__si_class_type_infoE") == 0)
    check_thrown_type(constant_at(type + 16));
  if (strcmp(name, "21__vmi_class_type_infoE") == 0)
    for (uint64_t base = 0; base < constant_at(type + 16) >> 32; base++)
      check_thrown_type(constant_at(type + 24 + 16 * base));
}

static struct reader unbounded(uint64_t address) {
  return (struct reader){pointer_at(address), pointer_at(INPUT_ADDRESS + 2 * MAX_BYTES), false};
}

static void check_clauses(const struct local_lsda *lsda) {
  const struct lsda *header = &lsda->header;
  uint64_t record = header->call_sites + header->call_sites_size + lsda->call_site.action - 1;
  for (uint64_t next = 1, count = 0; next != 0; count++) {
    assert(count < MAX_BYTES);
    struct reader reader = unbounded(record);
    const uint64_t filter = read_any_leb128(&reader, true);
    record = address_of(reader.at);
    next = read_any_leb128(&reader, true);
    record += next;
    assert(!reader.failed && (int64_t)filter >= 0);
    if (filter == 0)
      continue;
    reader = unbounded(header->types_end - filter * encoded_size(header->type_encoding));
    const uint64_t type =
        read_any_pointer(&reader, header->type_encoding, &lsda->section, FUNCTION);
    assert(!reader.failed && (type == 0 || class_name(type) != NULL));
  }
}

static void try_throw(uint64_t address, uint64_t type) {
  const struct site site = {.function_start = FUNCTION, .lsda = INPUT_ADDRESS + LSDA_OFFSET};
  if (cxx_answer_constancy(&site, address, type) == TYPE_VARIES)
    return;
  input_was_refused = false;
  struct local_lsda lsda;
  assert(local_find_call_site(&loaded, site.lsda, FUNCTION, address, &lsda) == UNCOIL_OK);
  check_clauses(&lsda);
  check_thrown_type(type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input_was_refused = true; /* Each seed must have a constant answer. */
  if (size < LSDA_OFFSET + WRITABLE_BYTES || size > MAX_BYTES)
    return 0;
  load(data, size);
  for (uint64_t address = FUNCTION; address < FUNCTION + CALL_SITES; address++)
    try_throw(address, INPUT_ADDRESS);
  for (uint64_t offset = 8; offset < size; offset += 8)
    try_throw(FUNCTION, INPUT_ADDRESS + offset);
  return 0;
}
