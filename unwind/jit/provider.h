/* The start of a provider's record. */
#pragma once

#include "uncoil/jit.h"
#include "unwind/core/registry/registry.h"

struct provider_record {
  struct frame_provider base;
  uncoil_provider provider;
};
