/* Runs this thread one instruction at a time, with the trap flag. Between any two, a handler on
   another stack overwrites the memory below the red zone and calls an observer. */
#ifndef TESTS_SINGLE_STEP_H
#define TESTS_SINGLE_STEP_H

#include <signal.h>
#include <ucontext.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How the thread came to the instruction that it is about to run. */
enum step_event { STEP_FIRST, STEP_PLAIN, STEP_CALL, STEP_RETURN, STEP_INTO_HANDLER };

/* May change the registers. The CPU gives no trap for the instruction after a system call. */
typedef void step_observer(ucontext_t *context, enum step_event event);

void single_step_begin(step_observer *observer);

/* Returns the number of steps. */
long single_step_end(void);

/* The kernel clears the trap flag for a handler. This returns one, for SA_SIGINFO, that sets the
   flag again and goes on to `handler`. */
typedef void signal_handler(int number, siginfo_t *information, void *context);
signal_handler *single_step_handler(signal_handler *handler);

/* In call-model.c: an observer that follows the calls and returns, and so knows the true stack.
   It ends the process unless every kind of backtrace gives exactly that, with the right registers
   in every frame, and unless every return and landing restores those registers. */
step_observer check_against_call_model;
extern long call_model_landings;

#ifdef __cplusplus
}
#endif
#endif
