#include "server/runtime/watchers.hpp"

#include "core/values/error.hpp"

namespace aneprof {

std::shared_ptr<void> Watchers::watch(const std::string& job_id, std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  const auto entry = by_job_.emplace(job_id, std::move(wake));
  lock.unlock();
  return {nullptr, [this, entry](void*) {
            const std::scoped_lock erasing(mutex_);
            by_job_.erase(entry);
          }};
}

void Watchers::wake(const std::string& job_id) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = by_job_.equal_range(job_id); entry != end; ++entry) {
    entry->second();
  }
}

std::shared_ptr<void> Watchers::take_subscription(int max_subscribers) {
  std::unique_lock lock(mutex_);
  if (subscribers_ >= max_subscribers) {
    throw Error(ErrorCode::too_many_subscribers,
                "The daemon is at its limit of {} event streams (--max-subscribers). Wait with `Prefer: "
                "wait` instead.",
                max_subscribers);
  }
  ++subscribers_;
  lock.unlock();
  return {nullptr, [this](void*) {
            const std::scoped_lock leaving(mutex_);
            --subscribers_;
          }};
}

void Watchers::wake_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [job_id, wake_one] : by_job_) {
    wake_one();
  }
}

}  // namespace aneprof
