#include "unwind/tools/process/process_error.h"

#include <stdarg.h>
#include <stdio.h>

bool report_error(uncoil_error *error, int number, const char *format, ...) {
  if (error == NULL)
    return false;
  error->number = number;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}
