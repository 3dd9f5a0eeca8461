#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/values/digest.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Keeps clean-up away from the models and files that clients are about to use. Whoever looks one up renews
// its lease, and clean-up takes only what has not been renewed since its cutoff.
class Leases {
 public:
  // Renews the lease if `exists` returns true, and returns that answer. No removal can come in between.
  bool renew_if(const Digest& item, const std::function<bool()>& exists);

  // While the handle lives, no lease that is renewed expires. Each request holds such a handle.
  std::shared_ptr<void> hold();
  // Returns the earlier of `grace_s` ago and the oldest hold's start. Call it before reading what is in use.
  Timestamp cutoff(double grace_s);

  // Returns whether it called `remove`.
  bool unless_renewed(const Digest& item, Timestamp cutoff, const std::function<void()>& remove);
  void forget_before(Timestamp cutoff);

 private:
  // The mutex is never held across a callback, which may wait out a database outage.
  std::mutex mutex_;
  std::condition_variable removal_ended_;
  std::multiset<Digest> being_looked_up_;
  std::set<Digest> being_removed_;
  std::map<Digest, Timestamp> renewed_at_;
  std::multiset<Timestamp> holds_;
};

}  // namespace aneprof
