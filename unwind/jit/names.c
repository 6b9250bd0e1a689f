/* The names of registered code, read without the lock. A record may be freed and reused while it is
   being copied. Its memory stays mapped, and the range's rank tells afterwards if that happened. */
#include "unwind/core/registry/code_search.h"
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

/* The same from memory that may not be there. */
static void copy_probed_name(char *name, size_t capacity, uint64_t text) {
  size_t room = 0;
  while (room < capacity && system_page_is_readable(text + room))
    room = page_start(text + room) + PAGE_BYTES - text;
  if (room != 0)
    copy_name(name, capacity, pointer_at(text), room);
}

/* Unless `head` is null, copies a provider's record to it. What it lacks gives no name. */
static uncoil_status find_name(uint64_t address, char *name, size_t capacity, const void **start,
                               struct provider_record *head) {
  if (name == NULL || capacity == 0)
    return UNCOIL_INVALID_ARGUMENT;
  struct found_code found;
  while (registry_find(address, &found) && code_kind_of(found.rank) != CODE_TABLE) {
    copy_name(name, capacity, found.code.owner, record_name_room(&found.code));
    if (head != NULL) {
      head->provider.name = NULL;
      head->chain.to_name.length = 0;
      if (code_kind_of(found.rank) == CODE_PROVIDER)
        shared_load(NULL, address_of(found.code.data), head,
                    address_of(found.code.owner) - address_of(found.code.data));
    }
    atomic_thread_fence(memory_order_acquire);
    if (LOAD_RELAXED(found.range->rank) != found.rank)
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
  return find_name(address_of(address), name, capacity, start, NULL);
}

PUBLIC uncoil_status uncoil_jit_frame_name(const uncoil_registers *registers, char *name,
                                           size_t capacity) {
  if (registers == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  struct provider_record head;
  const uncoil_status status = find_name(lookup_address(registers), name, capacity, NULL, &head);
  if (status != UNCOIL_OK)
    return status;
  if (head.provider.name != NULL) {
    const char *own_name = head.provider.name(head.provider.data, registers);
    if (own_name != NULL)
      copy_name(name, capacity, own_name, capacity);
  } else if (head.chain.to_name.length != 0) {
    const uint64_t context =
        chain_find_context(&head.chain, &probed_memory, thread_pointer(), registers);
    const uint64_t own_name = chain_name(&head.chain, &probed_memory, context);
    if (own_name != 0)
      copy_probed_name(name, capacity, own_name);
  }
  return UNCOIL_OK;
}
