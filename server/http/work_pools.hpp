#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include <deque>
#include <functional>
#include <list>
#include <utility>

#include "server/http/message.hpp"

namespace aneprof {

// Owns the threads that run handlers. Their numbers and allowances bound the memory of all requests together,
// and a request that waits for a thread holds nothing. Only the network thread calls this class.
class WorkPools {
 public:
  explicit WorkPools(std::function<std::shared_ptr<void>()> begin_heavy_work)
      : begin_heavy_work_(std::move(begin_heavy_work)) {}

  // Work that exceeds its thread's Allowance is run again, on a pool with a larger allowance.
  boost::asio::awaitable<void> run(Pace pace, std::function<void()> work);

  void join();

 private:
  using Threads = std::list<boost::asio::thread_pool>;

  boost::asio::awaitable<void> run_once(Pace pace, const std::function<void()>& work);
  boost::asio::awaitable<void> run_slow(const std::function<void()>& work);

  std::function<std::shared_ptr<void>()> begin_heavy_work_;
  boost::asio::thread_pool quick_{4};
  boost::asio::thread_pool writes_{2};

  boost::asio::thread_pool queries_{2};
  boost::asio::thread_pool bulk_{1};
  // Slow work mostly waits, so it needs many threads at times and none otherwise. Each pool in these lists
  // has one thread.
  Threads slow_at_work_;
  Threads slow_at_rest_;
  std::deque<boost::asio::steady_timer*> waiting_for_slow_;
};

}  // namespace aneprof
