#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace aneprof {

// A Timestamp is a moment in UTC.
class Timestamp {
 public:
  Timestamp() = default;
  explicit Timestamp(std::int64_t microseconds_since_epoch) : microseconds_(microseconds_since_epoch) {}

  static Timestamp now();

  // Takes RFC 3339, Git's "2026-01-02 15:04:05 +0100", or a date, which means its midnight in UTC.
  static Timestamp parse(std::string_view text);

  // Returns RFC 3339 with six decimals, so that the strings sort in time order.
  std::string text() const;

  std::int64_t microseconds() const { return microseconds_; }
  Timestamp plus_seconds(double seconds) const {
    return Timestamp(microseconds_ + static_cast<std::int64_t>(seconds * 1e6));
  }
  double seconds_since(Timestamp earlier) const {
    return static_cast<double>(microseconds_ - earlier.microseconds_) / 1e6;
  }

  auto operator<=>(const Timestamp&) const = default;

 private:
  std::int64_t microseconds_ = 0;
};

}  // namespace aneprof
