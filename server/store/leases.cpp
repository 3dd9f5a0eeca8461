#include "server/store/leases.hpp"

#include <algorithm>

namespace aneprof {

bool Leases::renew_if(const Digest& item, const std::function<bool()>& exists) {
  const std::scoped_lock lock(mutex_);
  if (!exists()) return false;
  renewed_at_[item] = Timestamp::now();
  return true;
}

std::shared_ptr<void> Leases::hold() {
  std::unique_lock lock(mutex_);
  const auto entry = holds_.insert(Timestamp::now());
  lock.unlock();
  return {nullptr, [this, entry](void*) {
            const std::scoped_lock erasing(mutex_);
            holds_.erase(entry);
          }};
}

Timestamp Leases::cutoff(double grace_s) {
  const std::scoped_lock lock(mutex_);
  const Timestamp by_time = Timestamp::now().plus_seconds(-grace_s);
  return holds_.empty() ? by_time : std::min(by_time, *holds_.begin());
}

bool Leases::unless_renewed(const Digest& item, Timestamp cutoff, const std::function<void()>& remove) {
  const std::scoped_lock lock(mutex_);
  const auto found = renewed_at_.find(item);
  if (found != renewed_at_.end() && found->second >= cutoff) return false;
  remove();
  return true;
}

void Leases::forget_before(Timestamp cutoff) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(renewed_at_, [&](const auto& lease) { return lease.second < cutoff; });
}

}  // namespace aneprof
