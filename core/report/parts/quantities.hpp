#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/documents/metric.hpp"
#include "core/values/commit_hash.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// These functions format numbers for reports. A value that was not measured is shown as a dash.

// Always uses milliseconds, so that a column can be compared at a glance, and shows at least three digits.
std::string milliseconds_text(std::optional<double> milliseconds);
// Uses powers of 1,000, as Finder does.
std::string bytes_text(std::optional<std::int64_t> bytes);
// Shows 0% or 100% only for exactly that value, and never by rounding.
std::string percent_text(std::optional<double> percent);
std::string value_text(Metric metric, double value);
// Formats the ratio 1.08 as "+8.0%".
std::string rise_text(double ratio);
// Formats the time in UTC, to the second.
std::string time_text(Timestamp time);
// Groups the digits, as in "1,200".
std::string grouped_text(std::int64_t count);
// Returns text such as "1 launch" or "1,200 launches".
std::string count_text(std::int64_t count, std::string_view one, std::string_view many);

}  // namespace aneprof
