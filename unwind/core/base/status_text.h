#pragma once

#include "uncoil/status.h"
#include "unwind/core/base/compiler.h"

/* This copy's uncoil_status_text. */
const char *status_text(uncoil_status status);
