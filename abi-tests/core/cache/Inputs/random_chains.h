/* What the functions that random_frames.py writes, in C or C++, get from random_chains.cc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))
#define GUARD_WITH(function, name, id, value)                                                      \
  const struct Guard name __attribute__((cleanup(function))) = {(id), (value)}
#define GUARD(...) GUARD_WITH(note_cleanup, __VA_ARGS__)
#define NESTING_GUARD(...) GUARD_WITH(run_chain_in_cleanup, __VA_ARGS__)

#ifndef MODULE
#define MODULE plugin_functions
#endif

#ifdef __cplusplus
struct Base {
  virtual ~Base();
};
struct Derived : Base {
  ~Derived() override;
};
struct Other {};

extern "C" {
#endif

struct Guard {
  int id;
  uint64_t value;
};

typedef uint64_t (*Function)(uint64_t seed);
extern const Function MODULE[]; /* Ends with null. */

Function next_function(void);
uint64_t call_with_many(uint64_t, int, int, int, int, int, uint64_t, int, int);
void throw_something(void);
void note_cleanup(const struct Guard *guard);
void run_chain_in_cleanup(const struct Guard *guard);
/* True if the handler must rethrow at once, because the thread is exiting. */
bool note_catch(int id, uint64_t value);
uint64_t note_return(int id, uint64_t value);

#ifdef __cplusplus
}
#endif
