#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/check/load/load_detectors.hpp"
#include "core/model/coreml/coreml_types.hpp"

namespace aneprof {
namespace {

// Core ML's compiler refuses these faults, so a compiled model cannot have them. Its description is also read
// from other files, which do not tell everything.
template <Found (*Detect)(const Subject&)>
Found if_uncompiled(const Subject& subject) {
  return subject.format == ModelFormat::mlmodelc ? Found(false) : Detect(subject);
}

std::vector<Feature> inputs_and_outputs(const Subject& subject) {
  std::vector<Feature> features = subject.inputs();
  std::ranges::copy(subject.stage.signature.outputs, std::back_inserter(features));
  return features;
}

bool is_for_ios(const Subject& subject, int ios_version) {
  return subject.specification_version() >= specification_version_of(ios_version);
}

Found opset_newer_than_system(const Subject& subject) {
  const bool fits = subject.ios_version() <= subject.system_ios_version &&
                    subject.specification_version() <= specification_version_of(subject.system_ios_version);
  if (fits) return false;
  const std::optional<MinimumOs> needed = minimum_os_of(
      std::max(subject.specification_version(), specification_version_of(subject.ios_version())));
  return needed ? fmt::format("iOS {} or macOS {}", needed->ios, needed->macos) : "a later system";
}

Found no_inputs_before_ios18(const Subject& subject) {
  return subject.inputs().empty() && !is_for_ios(subject, 18);
}

Found no_outputs(const Subject& subject) {
  return subject.stage.signature.outputs.empty();
}

Found feature_type_unsupported(const Subject& subject) {
  return first_feature(inputs_and_outputs(subject), [&](const Feature& feature) {
    if (feature.kind != FeatureKind::tensor && feature.kind != FeatureKind::image) return false;
    const DataType type = data_type_named(feature.dtype.value_or(""));
    return type == DataType::unknown || (type == DataType::float16 && !is_for_ios(subject, 16)) ||
           (type == DataType::int8 && !is_for_ios(subject, 26));
  });
}

Found input_without_shape(const Subject& subject) {
  return first_feature(subject.inputs(), [](const Feature& input) {
    return (input.kind == FeatureKind::tensor || input.kind == FeatureKind::image) &&
           (!input.shape ||
            std::ranges::count_if(*input.shape, [](std::int64_t size) { return size < 0; }) > 0);
  });
}

Found default_shape_not_allowed(const Subject& subject) {
  return first_feature(subject.inputs(), [](const Feature& input) {
    if (!input.shape || input.kind == FeatureKind::sequence) return false;
    if (input.enumerated_shapes) return std::ranges::count(*input.enumerated_shapes, *input.shape) == 0;
    return input.shape_range &&
           !std::ranges::equal(
               *input.shape, *input.shape_range, [](std::int64_t size, const SizeRange& range) {
                 return size >= range.min && (range.max.value_or(0) == 0 || size <= range.max);
               });
  });
}

Found state_description_invalid(const Subject& subject) {
  return first_feature(subject.stage.signature.states, [&](const Feature& state) {
    return !is_for_ios(subject, 18) || !is_among(state.dtype.value_or(""), {"float16", "int8"}) ||
           !state.shape || state.shape_range || state.enumerated_shapes || state.optional;
  });
}

Found optional_feature_misused(const Subject& subject) {
  if (!subject.inputs().empty() && std::ranges::all_of(subject.inputs(), &Feature::optional))
    return std::string("Every input");
  const std::string output = first_feature(subject.stage.signature.outputs, &Feature::optional);
  return output.empty() ? "" : "The output " + output;
}

template <class Flows>
std::string disagreement(const std::vector<Feature>& features, const Flows& flows) {
  for (const Feature& feature : features) {
    const auto flow = std::ranges::find(flows, feature.name, &Flow::name);
    if (flow == flows.end()) return fmt::format("{:?}, which the program lacks", feature.name);
    const std::optional<Shape>& own = (*flow)->declared.shape;
    if (!feature.shape || feature.shape->empty() || !own || own->empty() ||
        (feature.kind != FeatureKind::tensor && feature.kind != FeatureKind::image))
      continue;
    if (!std::ranges::equal(*feature.shape, *own,
                            [](std::int64_t size, std::int64_t known) { return known < 0 || size == known; }))
      return fmt::format("{:?} as {}, and the program has {}", feature.name, *feature.shape, *own);
  }
  return "";
}

Found description_disagrees_with_program(const Subject& subject) {
  std::vector<Feature> given = subject.inputs();
  std::ranges::copy(subject.stage.signature.states, std::back_inserter(given));
  for (const Flow* input : subject.graph().inputs()) {
    if (std::ranges::count(given, input->name, &Feature::name) == 0)
      return fmt::format("no input {:?}, which the program takes", input->name);
  }
  const std::string of_inputs = disagreement(given, subject.graph().inputs());
  return of_inputs.empty() ? disagreement(subject.stage.signature.outputs, subject.graph().outputs())
                           : of_inputs;
}

Found name_not_identifier(const Subject& subject) {
  return first_feature(inputs_and_outputs(subject), [](const Feature& feature) {
    const auto is_allowed = [](unsigned char one) {
      return std::isalnum(one) != 0 || one == '_' || one == '@';
    };
    return feature.name.empty() || std::isdigit(static_cast<unsigned char>(feature.name.front())) != 0 ||
           !std::ranges::all_of(feature.name, is_allowed);
  });
}

Found enumerated_and_range_inputs(const Subject& subject) {
  const std::string listed = first_feature(subject.inputs(), has_several_shapes);
  const std::string ranged = first_feature(subject.inputs(), has_range);
  return listed.empty() || ranged.empty()
             ? ""
             : fmt::format("{} has enumerated shapes, and {} a range", listed, ranged);
}

Found enumerated_inputs_disagree(const Subject& subject) {
  constexpr std::size_t most_shapes = 128;
  std::vector<std::size_t> counts;
  for (const Feature& input : subject.inputs()) {
    if (has_several_shapes(input)) counts.push_back(input.enumerated_shapes->size());
  }
  if (counts.empty()) return false;
  if (std::ranges::max(counts) > most_shapes)
    return fmt::format("An input has more than {} enumerated shapes", most_shapes);
  if (counts.size() > 1 && subject.ios_version() < 18)
    return std::string("Several inputs have enumerated shapes, which takes iOS 18");
  return std::ranges::min(counts) == std::ranges::max(counts)
             ? ""
             : fmt::format(
                   "The inputs' lists of enumerated shapes pair up by position, and have the lengths {}",
                   counts);
}

Found state_with_fixed_and_range_inputs(const Subject& subject) {
  if (subject.stage.signature.states.empty() || std::ranges::none_of(subject.inputs(), has_range))
    return false;
  return first_feature(subject.inputs(), [](const Feature& input) {
    return input.kind == FeatureKind::tensor && !input.shape_range && !input.enumerated_shapes;
  });
}

Found unbounded_input(const Subject& subject) {
  return first_feature(subject.inputs(), [](const Feature& input) {
    return input.kind != FeatureKind::sequence && input.shape_range &&
           std::ranges::any_of(*input.shape_range, [](const SizeRange& range) { return !range.max; });
  });
}

}  // namespace

Detectors interface_detectors() {
  return {.of_programs = {
              {"opset_newer_than_system", opset_newer_than_system},
              {"no_inputs_before_ios18", if_uncompiled<no_inputs_before_ios18>},
              {"no_outputs", if_uncompiled<no_outputs>},
              {"feature_type_unsupported", if_uncompiled<feature_type_unsupported>},
              {"input_without_shape", if_uncompiled<input_without_shape>},
              {"default_shape_not_allowed", if_uncompiled<default_shape_not_allowed>},
              {"state_description_invalid", if_uncompiled<state_description_invalid>},
              {"optional_feature_misused", if_uncompiled<optional_feature_misused>},
              {"description_disagrees_with_program", if_uncompiled<description_disagrees_with_program>},
              {"name_not_identifier", if_uncompiled<name_not_identifier>},
              {"enumerated_and_range_inputs", enumerated_and_range_inputs},
              {"enumerated_inputs_disagree", enumerated_inputs_disagree},
              {"state_with_fixed_and_range_inputs", state_with_fixed_and_range_inputs},
              {"unbounded_input", unbounded_input}}};
}

}  // namespace aneprof
