#include "unwind/lookup/lookup.h"

uncoil_status lookup_code(uint64_t address, struct lookup *lookup) {
  lookup->provider = NULL;
  lookup->tables = NULL;
  if (registry_find(address, &lookup->registered)) {
    if (code_kind_of(lookup->registered.stamp) != CODE_PROVIDER)
      return registry_parse_fde(&lookup->registered, &lookup->fde);
    lookup->provider = lookup->registered.code.data;
    return UNCOIL_OK;
  }
  lookup->tables = tables_open(address, &lookup->scratch);
  return lookup->tables == NULL ? UNCOIL_NO_TABLE
                                : tables_search(lookup->tables, address, &lookup->fde);
}
