// A provider that is a chain of contexts: from each kind of root, damaged, and described wrongly.
// RUN: %cxx -O1 -pthread %include %s %link -o %t && %unwound %t | FileCheck %s --match-full-lines
#include "Inputs/chained.h"

#include <initializer_list>
#include <thread>

static uint8_t *code;

static void walk_and_throw() {
  print_stack();
  throw 42;
}

static void inner() {
  enter_chained(code, "inner", walk_and_throw);
}

static void exercise(const uncoil_context_chain &chain) {
  REQUIRE_OK(uncoil_jit_add_chain_provider(code, CHAINED_BYTES, "range", &chain));
  std::thread([] {
    try {
      enter_chained(code, "outer", inner);
      abort();
    } catch (int) {
      newest_context = vm.newest = nullptr;
    }
  }).join();
  REQUIRE_OK(uncoil_jit_remove_provider(code));
}

static void from_each_root() {
  uncoil_context_chain chain = thread_local_chain();
  exercise(chain); // CHECK: - inner - outer - (end of the stack)

  static struct vm *const the_vm = &vm;
  chain.root = UNCOIL_ROOT_GLOBAL;
  chain.variable = &the_vm;
  chain.to_newest = {1, {offsetof(struct vm, newest)}};
  exercise(chain); // CHECK-NEXT: - inner - outer - (end of the stack)

  // The trampoline keeps its own context in %rbx. Its return address is where a call leaves it.
  chain.root = UNCOIL_ROOT_REGISTER;
  chain.root_register = UNCOIL_RBX;
  chain.to_newest = chain.to_name = {};
  chain.saved_count--;
  exercise(chain); // CHECK-NEXT: - range - range - (end of the stack)
}

static void (*damage)(struct context *);

static void walk_damaged() {
  struct context *const context = newest_context, sound = *context;
  damage(context);
  print_stack();
  *context = sound;
}

static void damaged() {
  const uncoil_context_chain chain = thread_local_chain();
  REQUIRE_OK(uncoil_jit_add_chain_provider(code, CHAINED_BYTES, "range", &chain));
  for (auto how : std::initializer_list<void (*)(struct context *)>{
           [](struct context *c) { c->key = 0; },
           [](struct context *c) { c->key = 0, c->previous = c; },
           [](struct context *c) { c->key = 0, c->previous = (struct context *)8; },
           [](struct context *c) { c->rsp = 0; }, [](struct context *c) { c->rip = 0; },
           [](struct context *c) { c->name = (const char *)8; }}) {
    damage = how;
    enter_chained(code, "own", walk_damaged);
  }
  // CHECK-COUNT-3: - range (the frame provider failed{{.*}})
  // CHECK-NEXT: - own (the frame provider failed{{.*}})
  // CHECK-NEXT: - own (end of the stack)
  // CHECK-NEXT: - range - (end of the stack)
  REQUIRE(uncoil_jit_add_chain_provider(code + 1, 1, "other", &chain) == UNCOIL_OVERLAP);
  REQUIRE_OK(uncoil_jit_remove_provider(code));
}

#define REFUSED(status, ...)                                                                       \
  do {                                                                                             \
    uncoil_context_chain chain = thread_local_chain();                                             \
    __VA_ARGS__;                                                                                   \
    REQUIRE(uncoil_jit_add_chain_provider(code, 1, "range", &chain) == (status));                  \
  } while (0)

static void described_wrongly() {
  static const uncoil_saved_register twice[] = {{UNCOIL_RSP, 0}, {UNCOIL_RSP, 8}};
  REQUIRE(uncoil_jit_add_chain_provider(code, 1, "range", nullptr) == UNCOIL_INVALID_ARGUMENT);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.size--);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.root = {});
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.variable = &vm);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.root = UNCOIL_ROOT_GLOBAL, chain.variable = nullptr);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.to_name.length = 4);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.to_newest.length = 4);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.saved = nullptr);
  REFUSED(UNCOIL_INVALID_ARGUMENT, chain.saved_count = 1);
  REFUSED(UNCOIL_UNKNOWN_REGISTER, chain.saved = twice, chain.saved_count = 2);
  REFUSED(UNCOIL_UNKNOWN_REGISTER, chain.key_register = UNCOIL_RAX);
  REFUSED(UNCOIL_UNKNOWN_REGISTER, chain.root = UNCOIL_ROOT_REGISTER);
  REQUIRE(uncoil_jit_remove_provider(code) == UNCOIL_NOT_REGISTERED);
}

int main() {
  code = write_chained(map_code(4096));
  from_each_root();
  damaged();
  described_wrongly();
}
