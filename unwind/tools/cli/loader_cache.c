#include "unwind/tools/cli/loader_cache.h"

static const char magic[] = "glibc-ld.so.cache1.1";
enum { X86_64_GLIBC = 0x303 };

struct cache_header {
  char magic[sizeof magic - 1];
  uint32_t entry_count, unused[6];
};

struct cache_entry {
  uint32_t kind;
  uint32_t name, path; /* Offsets in the file. */
  uint32_t unused;
  uint64_t cpu_features;
};

const char *loader_cache_find(struct span cache, const char *name) {
  struct cache_header header;
  struct cache_entry entry;
  if (!span_read(cache, 0, &header, sizeof header) ||
      memcmp(header.magic, magic, sizeof header.magic) != 0)
    return NULL;
  const struct span entries = span_part(cache, sizeof header, header.entry_count * sizeof entry);
  for (size_t i = 0; span_item(entries, i, &entry, sizeof entry); i++) {
    const char *candidate = span_string(cache, entry.name);
    if (entry.kind == X86_64_GLIBC && entry.cpu_features == 0 && candidate != NULL &&
        strcmp(candidate, name) == 0)
      return span_string(cache, entry.path);
  }
  return NULL;
}
