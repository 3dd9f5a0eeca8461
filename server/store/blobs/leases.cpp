#include "server/store/blobs/leases.hpp"

#include <boost/scope/scope_exit.hpp>

#include <algorithm>

namespace aneprof {

bool Leases::renew_if(const Digest& item, const std::function<bool()>& exists) {
  std::unique_lock lock(mutex_);
  removal_ended_.wait(lock, [&] { return !being_removed_.contains(item); });
  const auto lookup = being_looked_up_.insert(item);
  lock.unlock();
  const boost::scope::scope_exit end([&] {
    if (!lock.owns_lock()) lock.lock();
    being_looked_up_.erase(lookup);
  });
  if (!exists()) return false;
  lock.lock();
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
  std::unique_lock lock(mutex_);
  removal_ended_.wait(lock, [&] { return !being_removed_.contains(item); });
  const auto found = renewed_at_.find(item);
  if (being_looked_up_.contains(item) || (found != renewed_at_.end() && found->second >= cutoff))
    return false;
  being_removed_.insert(item);
  lock.unlock();
  const boost::scope::scope_exit end([&] {
    lock.lock();
    being_removed_.erase(item);
    removal_ended_.notify_all();
  });
  remove();
  return true;
}

void Leases::forget_before(Timestamp cutoff) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(renewed_at_, [&](const auto& lease) { return lease.second < cutoff; });
}

}  // namespace aneprof
