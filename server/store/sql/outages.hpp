#pragma once

#include <functional>

#include "core/values/error.hpp"

namespace aneprof {

bool is_outage(const std::exception& exception);

// `what` is "PostgreSQL" or "The bucket", and `reason` has no full stop.
Error outage(std::string_view what, std::string_view reason);

// Sets the retry policy for outages. While this object lives, its thread retries calls to a database or
// bucket that is unavailable. A running job reads from both in many places, and an outage must not fail it.
class OutageRetries {
 public:
  // `pause` is called between tries, and throws to give up. If it is null, the thread does not retry.
  explicit OutageRetries(std::function<void()> pause = nullptr);
  OutageRetries(const OutageRetries&) = delete;
  OutageRetries& operator=(const OutageRetries&) = delete;
  ~OutageRetries();

 private:
  std::function<void()> outer_;
};

// `work` must be safe to repeat.
void through_outages(const std::function<void()>& work);

}  // namespace aneprof
