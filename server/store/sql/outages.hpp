#pragma once

#include <functional>

#include "core/values/error.hpp"

namespace aneprof {

bool is_outage(const std::exception& exception);

// `what` is "PostgreSQL" or "The bucket", and `reason` has no full stop.
Error outage(std::string_view what, std::string_view reason);

// The retry policy for outages. While it lives, this thread's calls to the database and the bucket wait for
// one that is away. A running job reads from them in many places, and must not fail for that.
class OutageRetries {
 public:
  // `pause` is called between tries, and throws to give up. With none, the thread does not wait.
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
