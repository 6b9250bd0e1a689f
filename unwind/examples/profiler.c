/* A sampling profiler. Link it into a program, or preload it. At exit it writes folded stacks, the
   input of flame graph tools, to the file that PROFILE names, or else to profile.folded.
   Generated code that has no table must keep frame pointers: in a JVM, -XX:+PreserveFramePointer. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <uncoil/inspect.h>

enum { PERIOD_NANOSECONDS = 4000000, MAX_SAMPLES = 1 << 16, MAX_DEPTH = 127 };

static struct sample {
  atomic_int depth; /* 0 until the addresses are in place. */
  void *addresses[MAX_DEPTH];
} samples[MAX_SAMPLES];
static atomic_size_t sample_count;
static timer_t timer;
static uncoil_process *self;
static pid_t profiled; /* A forked child has the samples too, and must not write them. */

/* The handler only gathers addresses. Naming them can wait. */
static void take_sample(int number, siginfo_t *info, void *ucontext) {
  (void)number;
  (void)info;
  const size_t index = atomic_fetch_add(&sample_count, 1);
  if (index < MAX_SAMPLES)
    samples[index].depth = uncoil_backtrace_from(ucontext, samples[index].addresses, MAX_DEPTH);
}

/* Rust's and Java's names may hold the semicolon that parts frames, and a JIT's anything at all. */
static void put_name(const char *name, FILE *stream) {
  for (; *name != '\0'; name++)
    fputc(*name == ';' ? ':' : (unsigned char)*name < ' ' ? '?' : *name, stream);
}

/* "outermost;...;innermost", to be freed. */
static char *fold(const struct sample *sample) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  if (stream == NULL)
    return NULL;
  for (int i = sample->depth - 1; i >= 0; i--) {
    const uncoil_location *at = uncoil_process_locate(self, (uintptr_t)sample->addresses[i], i > 0);
    char *demangled = uncoil_demangle(at->function);
    if (at->function != NULL)
      put_name(demangled != NULL ? demangled : at->function, stream);
    else
      fprintf(stream, "[%s]", at->module != NULL ? at->module->path : "unknown");
    fputs(i > 0 ? ";" : "", stream);
    free(demangled);
  }
  return fclose(stream) == 0 ? text : NULL;
}

static int compare_text(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

static void write_profile(FILE *file) {
  static char *stacks[MAX_SAMPLES];
  size_t count = 0;
  for (size_t i = 0; i < sample_count && i < MAX_SAMPLES; i++)
    if (samples[i].depth > 0 && (stacks[count] = fold(&samples[i])) != NULL)
      count++;
  qsort(stacks, count, sizeof *stacks, compare_text);
  for (size_t i = 0, repeats = 1; i < count; i++, repeats++) {
    if (i + 1 == count || strcmp(stacks[i], stacks[i + 1]) != 0) {
      fprintf(file, "%s %zu\n", stacks[i], repeats);
      repeats = 0;
    }
    free(stacks[i]);
  }
}

__attribute__((constructor)) static void start_profiler(void) {
  const struct sigaction action = {.sa_sigaction = take_sample,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGPROF, &action, NULL);
  /* Unlike setitimer's, this timer ends with the handler at an exec. */
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
  const struct timespec period = {.tv_nsec = PERIOD_NANOSECONDS};
  /* Now, since it loads libraries: at exit they could take the place of code that was sampled. */
  self = uncoil_process_open_self(NULL, NULL);
  if (self != NULL && timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
      timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0)
    profiled = getpid();
  else
    perror("cannot start the profiler");
}

__attribute__((destructor)) static void stop_profiler(void) {
  if (getpid() != profiled)
    return;
  timer_delete(timer);
  const char *path = getenv("PROFILE");
  FILE *file = fopen(path != NULL ? path : "profile.folded", "w");
  uncoil_process_refresh(self, NULL); /* If that fails, libraries opened since go unnamed. */
  if (file != NULL)
    write_profile(file);
  if (file == NULL || fclose(file) != 0)
    perror("cannot write the profile");
  uncoil_process_close(self);
}
