#include "server/http/work_pools.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/scope/scope_exit.hpp>

#include "core/system/allowance.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

constexpr std::int64_t bytes_worth_releasing = std::int64_t{256} * 1024;

// A document takes about five times the bytes of its text while it is parsed and rendered.
std::int64_t allowance_of(Pace pace) {
  constexpr std::int64_t mebibyte = std::int64_t{1} << 20;
  switch (pace) {
    case Pace::quick:
    case Pace::write: return mebibyte / 2;
    case Pace::slow: return mebibyte;
    case Pace::query: return 4 * mebibyte;
    case Pace::bulk: break;
  }
  return INT64_MAX;
}

boost::asio::awaitable<void> perform(const std::function<void()>& work) {
  work();
  co_return;
}

boost::asio::awaitable<void> run_on(boost::asio::thread_pool& pool, const std::function<void()>& work) {
  co_await boost::asio::co_spawn(pool, perform(work), boost::asio::use_awaitable);
}

}  // namespace

boost::asio::awaitable<void> WorkPools::run(Pace pace, std::function<void()> work) {
  for (bool is_first_try = true;; is_first_try = false) {
    const std::function<void()> attempt = [&] {
      if (pace == Pace::query || pace == Pace::bulk) lower_priority_of_this_thread();
      const std::shared_ptr<void> heavy = pace == Pace::bulk && !is_first_try ? begin_heavy_work_() : nullptr;
      const Allowance allowance(allowance_of(pace));
      // Each thread's heap would otherwise stay as large as its largest request made it.
      const boost::scope::scope_exit tidy([pace] {
        if (pace == Pace::bulk || allowance_of(pace) - Allowance::left() > bytes_worth_releasing)
          release_free_memory();
      });
      work();
    };
    try {
      co_await run_once(pace, attempt);
      co_return;
    } catch (const OverAllowance&) {
      pace = pace == Pace::quick ? Pace::query : Pace::bulk;
    }
  }
}

void WorkPools::join() {
  for (boost::asio::thread_pool* pool : {&quick_, &writes_, &queries_, &bulk_}) {
    pool->join();
  }
  for (boost::asio::thread_pool& thread : slow_at_work_) {
    thread.join();
  }
}

boost::asio::awaitable<void> WorkPools::run_once(Pace pace, const std::function<void()>& work) {
  switch (pace) {
    case Pace::quick: return run_on(quick_, work);
    case Pace::write: return run_on(writes_, work);
    case Pace::slow: return run_slow(work);
    case Pace::query: return run_on(queries_, work);
    case Pace::bulk: break;
  }
  return run_on(bulk_, work);
}

boost::asio::awaitable<void> WorkPools::run_slow(const std::function<void()>& work) {
  constexpr std::size_t most_at_work = 64;
  while (slow_at_work_.size() == most_at_work) {
    boost::asio::steady_timer alarm(co_await boost::asio::this_coro::executor,
                                    std::chrono::steady_clock::time_point::max());
    waiting_for_slow_.push_back(&alarm);
    co_await alarm.async_wait(boost::asio::as_tuple(boost::asio::use_awaitable));
  }
  if (slow_at_rest_.empty()) slow_at_rest_.emplace_back(1);
  const auto thread = slow_at_rest_.begin();
  slow_at_work_.splice(slow_at_work_.end(), slow_at_rest_, thread);
  // The clean-up below is not in a destructor, because at shutdown the waiting requests may be destroyed
  // before this one.
  std::exception_ptr fault;
  try {
    co_await run_on(*thread, work);
  } catch (...) {
    fault = std::current_exception();
  }
  // One idle thread is kept, because an upload arrives in many chunks.
  slow_at_rest_.clear();
  slow_at_rest_.splice(slow_at_rest_.end(), slow_at_work_, thread);
  if (!waiting_for_slow_.empty()) {
    waiting_for_slow_.front()->cancel();
    waiting_for_slow_.pop_front();
  }
  if (fault) std::rethrow_exception(fault);
}

}  // namespace aneprof
