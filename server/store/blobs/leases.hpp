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
  // Returns what `exists` does. Nothing is removed between its answer and the renewal.
  bool renew_if(const Digest& item, const std::function<bool()>& exists);

  // While the handle lives, no lease that is renewed runs out. Each request has one.
  std::shared_ptr<void> hold();
  // `grace_s` ago, or the start of the oldest hold. Take it before reading what is in use.
  Timestamp cutoff(double grace_s);

  // Returns whether it called `remove`.
  bool unless_renewed(const Digest& item, Timestamp cutoff, const std::function<void()>& remove);
  void forget_before(Timestamp cutoff);

 private:
  // It is never held across a callback, which may wait for a database that is away.
  std::mutex mutex_;
  std::condition_variable removal_ended_;
  std::multiset<Digest> being_looked_up_;
  std::set<Digest> being_removed_;
  std::map<Digest, Timestamp> renewed_at_;
  std::multiset<Timestamp> holds_;
};

}  // namespace aneprof
