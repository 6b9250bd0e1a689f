// An error passes up three of Asio's C++20 coroutines, each of which stores and rethrows it.
#include <utility> // Asio 1.22 uses it without including it.

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/use_awaitable.hpp>

#include "../workloads/harness.h"

static asio::awaitable<int> read_header() {
  co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
  throw std::system_error(asio::error::connection_reset);
}

static asio::awaitable<int> read_message() {
  co_return co_await read_header() + 1;
}

static asio::awaitable<int> answer() {
  co_return co_await read_message() + 1;
}

static asio::awaitable<void> serve(long requests, long &resets) {
  for (long i = 0; i < requests; i++) {
    try {
      co_await answer();
    } catch (const std::system_error &error) {
      resets += error.code() == asio::error::connection_reset;
    }
  }
}

static double time_requests(long count) {
  asio::io_context context(1);
  long resets = 0;
  asio::co_spawn(context, serve(count, resets), asio::detached);
  const double time = time_once([&] { context.run(); });
  require(resets == count, "the number of errors");
  return time;
}

static const Workload workload("asio", [] { return time_batches(time_requests); });
