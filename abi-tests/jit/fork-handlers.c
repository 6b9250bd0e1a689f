// A JIT may guard itself with pthread_atfork: hold its own lock while it registers, and
// deregister in the child's handler.
// RUN: %cc -O2 -pthread %s -shared-libgcc -o %t && env LD_PRELOAD=%dropin %t | FileCheck %s
// CHECK: child status 0
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void __register_frame(void *table);
void __deregister_frame(void *table);

static pthread_mutex_t jit = PTHREAD_MUTEX_INITIALIZER;
static sem_t compiling, forking;
static unsigned empty_tables[2];

static void before_fork(void) {
  sem_post(&forking);
  pthread_mutex_lock(&jit);
}

static void in_parent(void) {
  pthread_mutex_unlock(&jit);
}

static void in_child(void) {
  __deregister_frame(&empty_tables[0]);
}

static void *compile(void *unused) {
  pthread_mutex_lock(&jit);
  sem_post(&compiling);
  sem_wait(&forking);
  __register_frame(&empty_tables[1]);
  pthread_mutex_unlock(&jit);
  return unused;
}

int main(void) {
  alarm(60);
  sem_init(&compiling, 0, 0);
  sem_init(&forking, 0, 0);
  pthread_atfork(before_fork, in_parent, in_child);
  __register_frame(&empty_tables[0]);
  pthread_t thread;
  pthread_create(&thread, NULL, compile, NULL);
  sem_wait(&compiling);
  if (fork() == 0)
    _exit(0);
  int status;
  wait(&status);
  pthread_join(thread, NULL);
  printf("child status %d\n", status);
}
