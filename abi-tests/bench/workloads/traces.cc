// Backtraces of one stack, again and again, by each interface.
#include "traces.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unwind.h>

#include <csignal>
#include <cstdint>
#include <utility>

#include "chain.h"

constexpr int kCapacity = 128, kDepth = 30;
static void *addresses[kCapacity];
int frames_seen;
Leaf take_trace;

template <class Function> static Function *exported(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  require(function != nullptr, name);
  return reinterpret_cast<Function *>(function);
}

static _Unwind_Reason_Code note_frame(_Unwind_Context *context, void *) {
  addresses[frames_seen++ % kCapacity] = reinterpret_cast<void *>(_Unwind_GetIP(context));
  return _URC_NO_REASON;
}

NOINLINE static void with_callback() {
  frames_seen = 0;
  _Unwind_Backtrace(note_frame, nullptr);
}

NOINLINE static void with_glibc() {
  frames_seen = backtrace(addresses, kCapacity);
}

constexpr char kUncoilArray[] = "uncoil_backtrace", kNongnuArray[] = "unw_backtrace";

template <const char *Name> NOINLINE static void with_array_call() {
  static const auto fill = exported<int(void **, int)>(Name);
  frames_seen = fill(addresses, kCapacity);
}

NOINLINE static void with_uncoil_cursor() {
  static const auto init = exported<int(void *)>("uncoil_cursor_init");
  static const auto step = exported<int(void *)>("uncoil_cursor_step");
  static const auto address = exported<void *(void *)>("uncoil_cursor_address");
  uint64_t cursor[64];
  frames_seen = 0;
  for (int status = init(cursor); status == 0; status = step(cursor))
    addresses[frames_seen++ % kCapacity] = address(cursor);
}

// The two libunwinds have one interface under different names.
struct UnwNames {
  const char *get_context, *init, *step, *get_register;
  int instruction_pointer;
};
constexpr UnwNames kNongnu = {"_Ux86_64_getcontext", "_ULx86_64_init_local", "_ULx86_64_step",
                              "_ULx86_64_get_reg", 16};
constexpr UnwNames kLlvm = {"unw_getcontext", "unw_init_local", "unw_step", "unw_get_reg", -1};

template <const UnwNames &Names> NOINLINE static void with_unw_step() {
  static const auto get_context = exported<int(void *)>(Names.get_context);
  static const auto init = exported<int(void *, void *)>(Names.init);
  static const auto step = exported<int(void *)>(Names.step);
  static const auto get_register = exported<int(void *, int, void **)>(Names.get_register);
  alignas(16) uint64_t context[256], cursor[256];
  get_context(context);
  init(cursor, context);
  frames_seen = 0;
  do
    get_register(cursor, Names.instruction_pointer, &addresses[frames_seen++ % kCapacity]);
  while (step(cursor) > 0);
}

static std::vector<Leaf> available_ways() {
  const std::pair<const char *, Leaf> ways[] = {
      {kUncoilArray, with_array_call<kUncoilArray>},
      {kNongnuArray, with_array_call<kNongnuArray>},
      {kLlvm.step, with_unw_step<kLlvm>},
      {"_Unwind_Backtrace", with_callback},
  };
  std::vector<Leaf> available;
  for (const auto &[name, way] : ways)
    if (dlsym(RTLD_DEFAULT, name))
      available.push_back(way);
  return available;
}

double by_first_way(double (*measure)()) {
  take_trace = available_ways().at(0);
  return measure();
}

double by_fastest_way(double (*measure)()) {
  if (options.operations) // Someone is counting instructions, and wants those of one way.
    return by_first_way(measure);
  double least = HUGE_VAL;
  for (const Leaf way : available_ways()) {
    take_trace = way;
    least = std::min(least, measure());
  }
  return least;
}

static double figure;

static void time_traces() {
  figure = time_op([] {
    take_trace();
    require(frames_seen > kDepth + 2, "frame count");
  });
}

static double trace_fixed_stack() {
  chain<kDepth, Bare>(time_traces);
  return figure;
}

// The signal is sent once, so only the walk through its frame is timed.
template <int Flags> static double trace_in_handler() {
  static char signal_stack[1 << 18];
  const stack_t stack = {signal_stack, 0, sizeof signal_stack};
  struct sigaction action = {};
  action.sa_handler = [](int) { time_traces(); };
  action.sa_flags = Flags;
  require(sigaltstack(&stack, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0,
          "a handler");
  chain<kDepth, Bare>([] { std::raise(SIGUSR1); });
  return figure;
}

template <Leaf Way> static double trace_by() {
  take_trace = Way;
  return trace_fixed_stack();
}

int frames_in_fixed_stack() {
  trace_by<with_callback>();
  return frames_seen;
}

static const Workload workloads[] = {
    {"trace-array", [] { return by_fastest_way(trace_fixed_stack); }},
    {"trace-signal", [] { return by_fastest_way(trace_in_handler<0>); }},
    {"trace-signal-stack", [] { return by_fastest_way(trace_in_handler<SA_ONSTACK>); }},
    {"trace-callback", trace_by<with_callback>},
    {"trace-glibc", trace_by<with_glibc>},
    {"trace-cursor", trace_by<with_uncoil_cursor>},
    {"trace-unw", trace_by<with_unw_step<kNongnu>>},
};
