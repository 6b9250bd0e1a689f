#pragma once

#include "unwind/core/base/format.h"
#include "unwind/tools/elf/error_text.h"
