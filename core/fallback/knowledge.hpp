#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/fallback.hpp"

namespace aneprof {

// What a rule asks of an op, beyond its type.
BOOST_DEFINE_ENUM_CLASS(RuleTest, always, variable_type, output_type, variable_parameter_type, parameter_type,
                        size_over, spatial_size_over, kernel_over, strided_kernel_over, spans_input,
                        inner_size_over, steps_backwards, leaves_state)

struct SupportRule {
  // Empty for every type.
  std::vector<std::string> ops;
  std::vector<std::string> except_ops;
  RuleTest test = RuleTest::always;
  std::string dtype;
  std::string parameter;
  std::int64_t limit = 0;
  // For a kernel, where `limit` is its width: the most rows, and the width that a kernel of one row may have.
  Omittable<std::int64_t> height_limit;
  Omittable<std::int64_t> row_limit;
  // Without a cause, the rule accepts the op.
  Omittable<std::string> cause;
  // Core ML's wording. {op} and {found} are filled in.
  Omittable<std::string> message;
  std::vector<Chip> chips;
  // On the others, the confidence is one step lower. Left out where the evidence is of no one chip.
  Omittable<std::vector<Chip>> seen_on;
  Confidence confidence = Confidence::low;
  std::string evidence;
};

struct OwnFix {
  std::vector<std::string> ops;
  std::string fix;
};

struct Cause {
  std::string code;
  ReasonKind kind = ReasonKind::root;
  std::string summary;
  // Pieces of Core ML's messages that mean this cause.
  std::vector<std::string> fragments;
  std::string fix;
  std::vector<OwnFix> own_fixes;
};

// rules.json and causes.json. In each, the first entry that fits wins.
const std::vector<SupportRule>& support_rules();
const std::vector<Cause>& known_causes();

// The JSON files of this folder, by name.
std::map<std::string, std::string_view> fallback_data();

}  // namespace aneprof
