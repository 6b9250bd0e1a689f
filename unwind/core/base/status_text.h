#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/include/uncoil/status.h"

/* This copy's uncoil_status_text. */
const char *status_text(uncoil_status status);
