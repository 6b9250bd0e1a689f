#include "unwind/tools/process/process_error.h"

bool report_error(uncoil_error *error, int number, const char *format, ...) {
  if (error == NULL)
    return false;
  error->number = number;
  va_list arguments;
  va_start(arguments, format);
  format_list(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}
