#pragma once

#include <cstdint>
#include <stdexcept>

namespace aneprof {

// Limits how many bytes of stored documents this thread may load while the object lives. A thread without an
// Allowance has no limit.
class Allowance {
 public:
  explicit Allowance(std::int64_t bytes);
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  ~Allowance();

  static std::int64_t left();

  // Throws OverAllowance if too few bytes are left, and the whole work is then retried with a larger
  // allowance. So this call must not follow a change that cannot be made twice.
  static void spend(std::int64_t bytes);

 private:
  std::int64_t outer_;
};

class OverAllowance : public std::runtime_error {
 public:
  OverAllowance() : std::runtime_error("The work needs more memory than its thread is allowed.") {}
};

}  // namespace aneprof
