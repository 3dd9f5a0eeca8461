#include "server/upkeep/retention.hpp"

#include <algorithm>

namespace aneprof {
namespace {

void for_each_setting_of_the_lab(Retention& retention, const auto& visit) {
  visit("--keep-models-days", retention.keep_models_days);
  visit("--keep-models-bytes", retention.keep_models_bytes);
  visit("--keep-details-days", retention.keep_details_days);
  visit("--keep-details-bytes", retention.keep_details_bytes);
  visit("--keep-main-commits", retention.keep_main_commits);
  visit("--keep-bases-days", retention.keep_bases_days);
}

}  // namespace

std::map<std::string, double> settings_of_the_lab(Retention retention) {
  // A larger value might not convert back to an integer, and no lab is that large.
  constexpr double largest = 1e18;
  std::map<std::string, double> settings;
  for_each_setting_of_the_lab(retention, [&](const char* flag, auto value) {
    if (retention.given_flags.contains(flag)) settings[flag] = std::min(static_cast<double>(value), largest);
  });
  return settings;
}

Retention with_settings_of_the_lab(Retention retention, const std::map<std::string, double>& lab) {
  for_each_setting_of_the_lab(retention, [&]<class Number>(const char* flag, Number& value) {
    if (!retention.given_flags.contains(flag) && lab.contains(flag))
      value = std::max(value, static_cast<Number>(lab.at(flag)));
  });
  return retention;
}

}  // namespace aneprof
