// Finds out which meaning _Unwind_GetCFA has for the file that cfa-probe.c is linked into.
#ifndef TESTS_CFA_PROBE_H
#define TESTS_CFA_PROBE_H

#include <unwind.h>

#ifdef __cplusplus
extern "C" {
#endif

// Prints "LABEL: personality M M, stop M, trace M", where each M is psabi, gcc or neither. The
// personality's two are for the search and cleanup phases.
void probe(const char *label);

// The same, for a frame that a signal has interrupted.
void probe_interrupted(const char *label);

// Calls `callee` from the probe's frame, and prints what its personality has seen since.
void probe_call(void (*callee)(void));
void probe_report(const char *label);

// The probe's personality, stop and trace functions.
extern void (*const probe_callbacks[3])(void);

#ifdef __cplusplus
}
#endif
#endif
