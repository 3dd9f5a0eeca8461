#include "core/report/parts/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace aneprof {
namespace {

std::string three_digits(double value) {
  constexpr int most_decimals = 5;
  int decimals = 0;
  while (value > 0 && value * std::pow(10, decimals) < 99.95 && decimals < most_decimals) {
    ++decimals;
  }
  return fmt::format("{:.{}f}", value, decimals);
}

}  // namespace

std::string milliseconds_text(std::optional<double> milliseconds) {
  return milliseconds ? three_digits(*milliseconds) + " ms" : "-";
}

std::string bytes_text(std::optional<std::int64_t> bytes) {
  if (!bytes) return "-";
  if (*bytes < 1000) return fmt::format("{} B", *bytes);
  constexpr std::array units = {"kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  double value = static_cast<double>(*bytes) / 1000;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) {
    value /= 1000;
  }
  return fmt::format("{} {}", three_digits(value), units.at(unit));
}

std::string percent_text(std::optional<double> percent) {
  if (!percent) return "-";
  if (*percent > 0 && *percent < 0.1) return "<0.1%";
  if (*percent < 100 && *percent > 99.9) return ">99.9%";
  return fmt::format("{:.1f}%", *percent);
}

std::string rise_text(double ratio) {
  return fmt::format("{:+.1f}%", (ratio - 1) * 100);
}

std::string time_text(Timestamp time) {
  const std::string text = time.text();
  return text.substr(0, text.find('.')) + 'Z';
}

std::string grouped_text(std::int64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string count_text(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped_text(count), count == 1 ? one : many);
}

std::string value_text(Metric metric, double value) {
  switch (definition_of(metric).unit) {
    case Unit::bytes: return bytes_text(static_cast<std::int64_t>(value));
    case Unit::percent: return percent_text(value);
    case Unit::ms: break;
  }
  return milliseconds_text(value);
}

}  // namespace aneprof
