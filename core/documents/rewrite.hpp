#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/documents/fallback.hpp"

namespace aneprof {

// Each group is a folder of core/fix/rewriter. Those that are `on_request` lose accuracy or change the
// interface.
BOOST_DEFINE_ENUM_CLASS(RewriteGroup, load, numbers, placement, on_request)

// A cure names a finding of `check`, or a cause of fallback. A cause must then have an op of one of the
// types.
struct Cure {
  std::string_view code;
  std::vector<std::string_view> op_types;
};

struct Rewrite {
  std::string name;
  RewriteGroup group = RewriteGroup::load;
  std::string_view summary;
  std::vector<Cure> cures;
};

constexpr std::string_view fixed_shapes_rewrite = "fixed_shapes";
constexpr std::string_view float16_rewrite = "float16";
// A gain of less than this many points of the cost is within the prediction's own error.
constexpr double least_gain_of_a_rewrite = 0.5;

// A fix tries them in this order.
const std::vector<Rewrite>& every_rewrite();
// Throws Error(invalid_request), with the nearest name.
const Rewrite& rewrite_named(const std::string& name);

// Such a rewrite moves some of the ops into another model.
inline bool cuts_the_model(const Rewrite& rewrite) {
  return rewrite.name.starts_with("cut_");
}

// Says why the model cannot be rewritten, or returns nullopt if it can.
std::optional<std::string> obstacle_to_rewriting(const ModelDescription& model);

// These name, in each finding and each cause, the rewrites that may cure it.
void offer_rewrites(std::vector<CheckFinding>& findings, const ModelDescription& model);
void offer_rewrites(Fallback& fallback, const ModelDescription& model);

}  // namespace aneprof
