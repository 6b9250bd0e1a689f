/* Proves that a personality is one whose answers we can predict. README.md gives the reasoning. */
#pragma once

#include "unwind/core/base/compiler.h"

enum personality_kind {
  PERSONALITY_UNKNOWN,
  PERSONALITY_STOCK_C,
  PERSONALITY_STOCK_CXX,
  PERSONALITY_STOCK_RUST,
  PERSONALITY_NOT_CODE, /* Never remembered. */
};

enum personality_kind personality_kind_of(uint64_t function);

/* This copy's __gcc_personality_v0, whatever that name is bound to (personality/c/). */
uint64_t hook_c_personality(void);
