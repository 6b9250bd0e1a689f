#include "unwind/core/step/lookup.h"

#include "unwind/core/modules/recent_tables.h"

uncoil_status lookup_code(uint64_t address, struct lookup *lookup) {
  return lookup_code_with_stamp(address, 0, lookup);
}

uncoil_status lookup_code_with_stamp(uint64_t address, uint64_t stamp, struct lookup *lookup) {
  lookup->provider = NULL;
  lookup->tables = NULL;
  if (registry_find(address, &lookup->registered)) {
    if (code_kind_of(lookup->registered.stamp) != CODE_PROVIDER)
      return code_parse_fde(&lookup->registered.code, registry_bases(&lookup->registered),
                            &lookup->fde);
    lookup->provider = lookup->registered.code.data;
    return UNCOIL_OK;
  }
  lookup->tables = stamp != 0 && recent_tables_find(stamp, &lookup->scratch)
                       ? &lookup->scratch
                       : tables_open(address, &lookup->scratch);
  return lookup->tables == NULL ? UNCOIL_NO_TABLE
                                : tables_search(lookup->tables, address, &lookup->fde);
}
