#include "core/diff/description_diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diff/diff_summary.hpp"
#include "core/diff/feature_pairs.hpp"
#include "core/values/enum_names.hpp"

namespace aneprof {
namespace {

std::string declared_type_text(const Feature& feature) {
  if (feature.kind == FeatureKind::tensor) return feature.dtype.value_or("tensor");
  const std::optional<std::string> variety = feature.color_space ? feature.color_space : feature.dtype;
  return variety ? fmt::format("{} ({})", name_of(feature.kind), *variety) : name_of(feature.kind);
}

std::string declared_shapes_text(const Feature& feature) {
  if (feature.enumerated_shapes) return fmt::to_string(fmt::join(*feature.enumerated_shapes, " or "));
  const std::optional<std::vector<SizeRange>> ranges = allowed_sizes(feature);
  if (!ranges) return "any shape";
  std::vector<std::string> axes;
  for (const SizeRange& range : *ranges) {
    axes.push_back(range.max == range.min
                       ? std::to_string(range.min)
                       : fmt::format("{}..{}", range.min, range.max ? std::to_string(*range.max) : ""));
  }
  return fmt::format("[{}]", fmt::join(axes, ", "));
}

// Returns whether `wide` allows every shape that `narrow` does.
bool covers(const Feature& wide, const Feature& narrow) {
  if (narrow.enumerated_shapes)
    return std::ranges::all_of(*narrow.enumerated_shapes,
                               [&](const Shape& shape) { return accepts_shape(wide, shape); });
  const std::optional<std::vector<SizeRange>> ranges = allowed_sizes(narrow);
  if (!ranges) return !allowed_sizes(wide);
  Shape least;
  Shape most;
  for (const SizeRange& range : *ranges) {
    least.push_back(range.min);
    most.push_back(range.max.value_or(INT64_MAX));
  }
  return accepts_shape(wide, least) && accepts_shape(wide, most) &&
         (least == most || !wide.enumerated_shapes);
}

class InterfaceComparer {
 public:
  void add(const Signature& base, const Signature& candidate, const Omittable<std::string>& function) {
    function_ = function;
    add_features("input", base.inputs, candidate.inputs);
    add_features("output", base.outputs, candidate.outputs);
    add_features("state", base.states, candidate.states);
  }

  void add_function(const std::string& name, PartChange change) {
    function_.reset();
    note("function", name, change, change == PartChange::removed, "was " + name_of(change));
  }

  std::vector<InterfaceChange> changes;

 private:
  void note(const std::string& part, const std::string& name, PartChange change, bool is_breaking,
            const std::string& predicate) {
    changes.push_back(
        {.part = part,
         .name = name,
         .function = function_,
         .change = change,
         .is_breaking = is_breaking,
         .detail = fmt::format("The {} {:?}{} {}.", part, name,
                               function_ ? fmt::format(" of {:?}", *function_) : "", predicate)});
  }

  // An app hands the states over as one opaque object, so it notices only whether there are any.
  void add_features(const std::string& part, const std::vector<Feature>& base,
                    const std::vector<Feature>& candidate) {
    const bool is_state = part == "state";
    for (const FeaturePair& pair : pair_features(base, candidate)) {
      if (!pair.candidate) {
        note(part, base[pair.base.value()].name, PartChange::removed, !is_state || candidate.empty(),
             "was removed");
      } else if (const Feature& after = candidate[*pair.candidate]; !pair.base) {
        note(part, after.name, PartChange::added,
             is_state ? base.empty() : part == "input" && !after.optional, "was added");
      } else {
        add_pair(part, base[*pair.base], after);
      }
    }
  }

  void add_pair(const std::string& part, const Feature& before, const Feature& after) {
    const bool is_seen = part != "state";
    if (before.name != after.name)
      note(part, before.name, PartChange::renamed, is_seen, fmt::format("was renamed to {:?}", after.name));
    if (declared_type_text(before) != declared_type_text(after))
      note(part, before.name, PartChange::retyped, is_seen,
           fmt::format("went from {} to {}", declared_type_text(before), declared_type_text(after)));
    if (before.optional && !after.optional)
      note(part, before.name, PartChange::changed, part == "input", "is no longer optional");
    if (declared_shapes_text(before) == declared_shapes_text(after)) return;
    const bool still_fits =
        part == "input" ? covers(after, before) : covers(after, before) || covers(before, after);
    note(part, before.name, PartChange::reshaped, is_seen && !still_fits,
         fmt::format("went from {} to {}", declared_shapes_text(before), declared_shapes_text(after)));
  }

  Omittable<std::string> function_;
};

std::vector<InterfaceChange> interface_changes(const ModelDescription& base,
                                               const ModelDescription& candidate) {
  InterfaceComparer comparer;
  comparer.add(signature_of(base, std::nullopt), signature_of(candidate, std::nullopt), std::nullopt);
  const std::vector<Signature> before = base.functions.value_or(std::vector<Signature>());
  const std::vector<Signature> after = candidate.functions.value_or(std::vector<Signature>());
  const std::string usual_before = base.default_function.value_or("main");
  const std::string usual_after = candidate.default_function.value_or("main");
  for (const Signature& signature : before) {
    const auto namesake = std::ranges::find(after, signature.name, &Signature::name);
    if (namesake == after.end()) {
      if (signature.name != usual_after) comparer.add_function(signature.name, PartChange::removed);
    } else if (signature.name != usual_before || usual_before != usual_after) {
      comparer.add(signature, *namesake, signature.name);
    }
  }
  for (const Signature& signature : after) {
    if (std::ranges::count(before, signature.name, &Signature::name) == 0 && signature.name != usual_before)
      comparer.add_function(signature.name, PartChange::added);
  }
  return comparer.changes;
}

std::string converter_of(const ModelMetadata& metadata) {
  std::vector<std::string> parts;
  if (metadata.coremltools_version) parts.push_back("coremltools " + *metadata.coremltools_version);
  if (metadata.source) parts.push_back(*metadata.source);
  return parts.empty() ? "unknown" : fmt::to_string(fmt::join(parts, " with "));
}

std::vector<PropertyChange> property_changes(const ModelDescription& base,
                                             const ModelDescription& candidate) {
  std::vector<PropertyChange> changes;
  const auto add = [&](const char* name, const auto& text_of, bool is_breaking = false) {
    if (text_of(base) != text_of(candidate))
      changes.push_back(
          {.name = name, .base = text_of(base), .candidate = text_of(candidate), .is_breaking = is_breaking});
  };
  using Model = const ModelDescription&;
  add("format", [](Model model) { return '.' + name_of(model.format); });
  if (base.minimum_os && candidate.minimum_os) {
    const auto os_text = [](Model model) {
      return fmt::format("iOS {} (macOS {})", model.minimum_os.value().ios, model.minimum_os.value().macos);
    };
    add("minimum_os", os_text, candidate.specification_version > base.specification_version);
  }
  add("precision", [](Model model) { return model.precision.value_or("unknown"); });
  add("compression", [](Model model) {
    return model.compression.empty() ? "none" : fmt::to_string(fmt::join(model.compression, " and "));
  });
  add("converter", [](Model model) { return converter_of(model.metadata); });
  return changes;
}

// Casts and compressed weights come and go with the precision and the compression, and not with the graph.
std::map<std::string, std::int64_t> count_computing_ops(const ModelDescription& model) {
  std::map<std::string, std::int64_t> counts = model.op_counts;
  std::erase_if(counts, [](const auto& entry) {
    return entry.first == "cast" || entry.first.starts_with("constexpr_");
  });
  return counts;
}

}  // namespace

ModelDiff diff_descriptions(const ModelDescription& base, const ModelDescription& candidate) {
  ModelDiff diff{.base = {.id = base.id, .name = base.name},
                 .candidate = {.id = candidate.id, .name = candidate.name},
                 .interface = interface_changes(base, candidate),
                 .attributes = property_changes(base, candidate)};
  if (have_same_content(base, candidate)) {
    diff.graph = GraphChange::same;
    diff.weights = WeightChange::same;
  } else if (base.format == candidate.format && count_computing_ops(base) != count_computing_ops(candidate)) {
    diff.graph = GraphChange::changed;
  }
  diff.summary = summary_of(diff);
  return diff;
}

}  // namespace aneprof
