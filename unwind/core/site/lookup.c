#include "unwind/core/site/lookup.h"

uncoil_status lookup_with(struct open_module *open, uint64_t address, struct lookup *lookup) {
  lookup->provider = NULL;
  lookup->is_registered = registry_find(address, &lookup->registered);
  if (!lookup->is_registered)
    return module_find_fde(open, address, &lookup->fde);
  if (code_kind_of(lookup->registered.stamp) != CODE_PROVIDER)
    return code_parse_fde(&lookup->registered.code, registry_bases(&lookup->registered),
                          &lookup->fde);
  lookup->provider = lookup->registered.code.data;
  return UNCOIL_OK;
}

uncoil_status lookup_code(uint64_t address, struct lookup *lookup) {
  struct open_module open = {0};
  const uncoil_status status = lookup_with(&open, address, lookup);
  if (!lookup->is_registered)
    lookup->module = open.module;
  return status;
}
