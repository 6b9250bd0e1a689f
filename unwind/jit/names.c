/* The names of registered code, read without the lock. A record may be freed and reused while it is
   being copied. Its memory stays mapped, and the entry's stamp tells afterwards if that happened. */
#include "unwind/core/registry/code_search.h"
#include "unwind/jit/provider.h"
#include "unwind/jit/record.h"

/* Not strncpy: the text may change under us, and sanitizers interpose libc's. */
static void copy_name(char *name, size_t capacity, const volatile char *text, size_t room) {
  size_t length = 0;
  for (; length + 1 < capacity && length < room; length++) {
    name[length] = text[length];
    if (name[length] == '\0')
      return;
  }
  name[length] = '\0';
}

/* `provider` is all zeros for a built function. */
static uncoil_status find_name(uint64_t address, char *name, size_t capacity, const void **start,
                               uncoil_provider *provider) {
  if (name == NULL || capacity == 0)
    return UNCOIL_INVALID_ARGUMENT;
  struct found_code found;
  while (registry_find(address, &found) && code_kind_of(found.stamp) != CODE_TABLE) {
    copy_name(name, capacity, found.code.owner, record_name_room(&found.code));
    *provider = (uncoil_provider){0};
    if (code_kind_of(found.stamp) == CODE_PROVIDER)
      shared_load(NULL, address_of(found.code.data) + offsetof(struct provider_record, provider),
                  provider, sizeof *provider);
    if (!code_is_unchanged(NULL, &found))
      continue;
    if (start != NULL)
      *start = pointer_at(found.code.start);
    return UNCOIL_OK;
  }
  name[0] = '\0';
  return UNCOIL_NOT_REGISTERED;
}

PUBLIC uncoil_status uncoil_jit_name(const void *address, char *name, size_t capacity,
                                     const void **start) {
  uncoil_provider provider;
  return find_name(address_of(address), name, capacity, start, &provider);
}

PUBLIC uncoil_status uncoil_jit_frame_name(const uncoil_registers *registers, char *name,
                                           size_t capacity) {
  if (registers == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  uncoil_provider provider;
  const uncoil_status status =
      find_name(lookup_address(registers), name, capacity, NULL, &provider);
  if (status == UNCOIL_OK && provider.name != NULL) {
    const char *own_name = provider.name(provider.data, registers);
    if (own_name != NULL)
      copy_name(name, capacity, own_name, capacity);
  }
  return status;
}
