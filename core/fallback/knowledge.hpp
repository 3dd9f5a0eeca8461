#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/fallback.hpp"
#include "core/fallback/op_purposes.hpp"

namespace aneprof {

// Names the condition that a rule checks on an op, besides the op's type.
BOOST_DEFINE_ENUM_CLASS(RuleTest, always, variable_type, output_type, variable_parameter_type, parameter_type,
                        size_over, spatial_size_over, kernel_over, strided_kernel_over, spans_input,
                        inner_size_over, steps_backwards, leaves_state, wide_kernel_with_prime_stride)

struct SupportRule {
  // An empty list matches every op type.
  std::vector<std::string> ops;
  std::vector<std::string> except_ops;
  RuleTest test = RuleTest::always;
  std::string dtype;
  std::string parameter;
  std::int64_t limit = 0;
  // In a kernel test, `limit` bounds the width. These bound the height, and the width of a one-row kernel.
  Omittable<std::int64_t> height_limit;
  Omittable<std::int64_t> row_limit;
  // Without a cause, the rule accepts the op.
  Omittable<std::string> cause;
  // Holds Core ML's wording, in which {op} and {found} are filled in.
  Omittable<std::string> message;
  // These are the chips from the M1 to the M5. Any other has the rules of the one that ruling_chip_of()
  // gives.
  std::vector<Chip> chips;
  // If this is set, the rule holds only for the systems before this version of iOS, and their macOS.
  Omittable<int> before_ios;
  // Confidence is one step lower on chips not listed here. This is omitted if no one chip gave the evidence.
  Omittable<std::vector<Chip>> seen_on;
  Confidence confidence = Confidence::low;
  std::string evidence;
};

// This advice is for the ops of certain types, or of a certain purpose. The first that fits an op counts.
struct OwnFix {
  std::vector<std::string> ops;
  Omittable<Purpose> purpose;
  std::string fix;
  std::vector<std::string> recipes;
};

struct Cause {
  std::string code;
  ReasonKind kind = ReasonKind::root;
  std::string summary;
  // A Core ML message that contains any of these substrings indicates this cause.
  std::vector<std::string> fragments;
  std::string fix;
  std::vector<std::string> recipes;
  std::vector<OwnFix> own_fixes;
};

// These return the entries of rules.json and causes.json. In each file, the first matching entry wins.
const std::vector<SupportRule>& support_rules();
const std::vector<Cause>& known_causes();

// Returns the contents of this folder's JSON files, by file name.
std::map<std::string, std::string_view> fallback_data();

}  // namespace aneprof
