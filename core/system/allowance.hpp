#pragma once

#include <cstdint>
#include <stdexcept>

namespace aneprof {

// How many bytes of stored documents this thread's work may load while the object lives. Without one there
// is no limit.
class Allowance {
 public:
  explicit Allowance(std::int64_t bytes);
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  ~Allowance();

  static std::int64_t left();

  // Throws OverAllowance, after which the whole work is run again with a larger allowance. So it must not
  // follow a change that cannot be made twice.
  static void spend(std::int64_t bytes);

 private:
  std::int64_t outer_;
};

class OverAllowance : public std::runtime_error {
 public:
  OverAllowance() : std::runtime_error("The work needs more memory than its thread is allowed.") {}
};

}  // namespace aneprof
