#include "core/documents/fallback.hpp"

#include <algorithm>

namespace aneprof {
namespace {

std::int64_t count_with(const Fallback& fallback, const std::string& code) {
  const auto reason = std::ranges::find(fallback.reasons, code, &FallbackReason::code);
  return reason == fallback.reasons.end() ? 0 : reason->count;
}

}  // namespace

FallbackChange change_since(const Fallback& base, const Fallback& fallback) {
  FallbackChange change{.model = base.model, .ane_percent = base.placement.by_count.ane};
  for (const FallbackReason& reason : base.reasons) {
    if (is_cause(reason) && count_with(fallback, reason.code) == 0)
      change.causes.push_back({.code = reason.code, .status = "gone", .base_count = reason.count});
  }
  for (const FallbackReason& reason : fallback.reasons) {
    const std::int64_t before = count_with(base, reason.code);
    if (is_cause(reason))
      change.causes.push_back({.code = reason.code,
                               .status = before == 0 ? "new" : "unchanged",
                               .base_count = before,
                               .count = reason.count});
  }
  return change;
}

}  // namespace aneprof
