#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Calls `leaf` below three frames. If it throws, two of them add one to cleanups_run. */
void call_through_cleanups(void (*leaf)(void));
extern int cleanups_run;

#ifdef __cplusplus
}
#endif
