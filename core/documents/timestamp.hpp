#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace aneprof {

// A moment in UTC.
class Timestamp {
 public:
  Timestamp() = default;
  explicit Timestamp(std::int64_t microseconds_since_epoch) : microseconds_(microseconds_since_epoch) {}

  static Timestamp now();

  // Takes RFC 3339, Git's "2026-01-02 15:04:05 +0100", or a date, which means its midnight in UTC.
  static Timestamp parse(std::string_view text);

  // RFC 3339 with six decimals, so that the texts sort as the moments do.
  std::string text() const;

  std::int64_t microseconds() const { return microseconds_; }

 private:
  std::int64_t microseconds_ = 0;
};

}  // namespace aneprof
