// One call site meets many types, and each must reach its own handler with the right address.
//
// RUN: %each_toolchain

#include <exception>
#include <stdexcept>

#include "Inputs/rounds.h"
#include "noisy.h"

struct Left {
  int left = 1;
  virtual ~Left() = default;
};
struct Right {
  int right = 2;
  virtual ~Right() = default;
};
struct Both : Left, Right {};

struct Shared {
  int shared = 3;
};
struct Near : virtual Shared {
  int padding[4] = {};
};
struct Far : Near {
  int more_padding[16] = {};
};

struct Copied {
  int copies = 0;
  Copied() = default;
  Copied(const Copied &other) : copies(other.copies + 1) {}
};

// Two frames that have a destructor and no handler.
template <int depth> __attribute__((noinline)) static void clean_up(void (*fail)()) {
  Noisy local{"cleanup"};
  if constexpr (depth == 1)
    fail();
  else
    clean_up<depth - 1>(fail);
}

// This frame has nothing to do for what it does not catch.
__attribute__((noinline)) static void catch_letters(void (*fail)()) {
  try {
    clean_up<2>(fail);
  } catch (char letter) {
    printf("letter %c\n", letter);
  }
}

__attribute__((noinline)) static void catch_pointers(void (*fail)()) {
  Noisy local{"inner"};
  try {
    catch_letters(fail);
  } catch (const Right *pointer) {
    printf("pointer to right %d\n", pointer != nullptr ? pointer->right : 0);
  }
}

__attribute__((noinline)) static void catch_objects(void (*fail)()) {
  try {
    Noisy local{"outer"};
    catch_pointers(fail);
  } catch (const Right &base) {
    printf("right %d\n", base.right);
  } catch (const Shared &base) {
    printf("shared %d\n", base.shared);
  } catch (Copied copy) {
    printf("copied %d time\n", copy.copies);
  } catch (const std::exception &error) {
    puts(error.what());
  } catch (...) {
    puts("something else");
  }
}

static Both both;

static void scenario() {
  // CHECK:      ~cleanup
  // CHECK-NEXT: ~cleanup
  // CHECK-NEXT: ~inner
  // CHECK-NEXT: ~outer
  // CHECK-NEXT: right 2
  catch_objects([] { throw Both(); });
  // CHECK:      shared 3
  catch_objects([] { throw Near(); });
  // CHECK:      shared 3
  catch_objects([] { throw Far(); });
  // CHECK:      letter x
  catch_objects([] { throw 'x'; });
  // CHECK:      copied 1 time
  catch_objects([] { throw Copied(); });
  // CHECK:      out of range
  catch_objects([] { throw std::out_of_range("out of range"); });
  // CHECK:      something else
  catch_objects([] { throw Left(); });
  // CHECK:      right 2
  catch_objects([] { std::rethrow_exception(std::make_exception_ptr(Both())); });

  // A type that the inner frames have met, on its way to a handler that has not.
  // CHECK:      shared 3 again
  try {
    catch_pointers([] { throw Far(); });
  } catch (const Near &near) {
    printf("shared %d again\n", near.shared);
  }

  // The same type, whose value decides what the handler is given.
  // CHECK:      pointer to right 2
  // CHECK-NEXT: ~inner
  // CHECK-NEXT: ~outer
  catch_objects([] { throw &both; });
  // CHECK:      pointer to right 0
  catch_objects([] { throw static_cast<Both *>(nullptr); });
}

int main() {
  in_rounds(scenario);
}
