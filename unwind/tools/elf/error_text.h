#pragma once

/* As strerror, untranslated, for the errors of files and of tracing. Safe in a signal handler. */
const char *error_text(int number);
