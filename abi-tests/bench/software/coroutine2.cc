// A Boost.Coroutine2 generator is dropped before its end, which unwinds its stack with a throw.
#include <boost/coroutine2/all.hpp>

#include "../workloads/chain.h"

using Numbers = boost::coroutines2::coroutine<int>;

static void count_up(Numbers::push_type &yield) {
  const Guard resource;
  for (int i = 1;; i++)
    yield(i);
}

static void take_first_number() {
  const long before = destroyed;
  require(Numbers::pull_type(count_up).get() == 1, "the first number");
  require(destroyed == before + 1, "destructor count");
}

static const Workload workload("coroutine2", [] { return time_op(take_first_number); });
