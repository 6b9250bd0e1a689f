/* Stops and resumes the threads of another process.

   PTRACE_SEIZE sends no signal, so whenever the tracer ends, even by SIGKILL, the kernel lets the
   threads go as they were. The tracer is a thread of its own for that reason: a thread that never
   stops cannot be detached in any other way. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "unwind/tools/process/process.h"

/* Zero it to begin. */
struct tracer {
  struct arena arena; /* Holds the threads until the next stop. */
  uncoil_thread *threads;
  size_t thread_count;
  bool is_holding;

  int pid;
  bool has_failed;
  uncoil_error error;
  pthread_t thread;
  int thread_id;
  sem_t stopped, may_resume;
};

bool tracer_stop(struct tracer *tracer, int pid, uncoil_error *error);
void tracer_resume(struct tracer *tracer);

/* Explains why the kernel refused access to a process. Returns false. */
bool report_no_permission(uncoil_error *error);
