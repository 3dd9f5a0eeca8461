#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/documents/metric.hpp"
#include "core/values/commit_hash.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Numbers as reports show them. What was not measured is a dash.

// Always in milliseconds, so that a column can be compared at a glance, and to at least three digits.
std::string milliseconds_text(std::optional<double> milliseconds);
// In powers of 1,000, as Finder counts.
std::string bytes_text(std::optional<std::int64_t> bytes);
// Never rounds to 0% or 100% what is not.
std::string percent_text(std::optional<double> percent);
std::string value_text(Metric metric, double value);
// "+8.0%" for 1.08.
std::string rise_text(double ratio);
// To the second, in UTC.
std::string time_text(Timestamp time);
// "1,200".
std::string grouped_text(std::int64_t count);
// "1 launch", "1,200 launches".
std::string count_text(std::int64_t count, std::string_view one, std::string_view many);

}  // namespace aneprof
