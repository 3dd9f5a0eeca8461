#include "core/check/graph_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/check/ane/ane_detectors.hpp"
#include "core/check/load/load_detectors.hpp"
#include "core/check/numbers/number_detectors.hpp"

namespace aneprof {
namespace {

// A fault of an output is one of the op that makes it. Returns null unless the words are an output's quoted
// name.
const Operation* maker_of_the_output(const std::string& words, const Subject& subject) {
  for (const Flow* output : subject.graph().outputs()) {
    if (words == fmt::format("{:?}", output->name)) return output->made_by().operation;
  }
  return nullptr;
}

void apply_program_detectors(const Detectors& group, const Subject& subject, Chip chip,
                             FindingList& findings) {
  for (const ProgramDetector& detector : group.of_programs) {
    if (!applies_to(rule_with_code(detector.code), chip)) continue;
    if (const Found found = detector.detect(subject); found.is_fault)
      findings.add(detector.code, maker_of_the_output(found.words, subject), found.words);
  }
}

void apply_detectors(const std::vector<Detectors>& groups, const Subject& subject, Chip chip,
                     FindingList& findings) {
  std::unordered_map<std::string_view, std::vector<const OpDetector*>> by_type;
  std::vector<const OpDetector*> of_every_op;
  for (const Detectors& group : groups) {
    apply_program_detectors(group, subject, chip, findings);
    for (const OpDetector& detector : group.of_ops) {
      if (detector.types.empty()) of_every_op.push_back(&detector);
      for (const std::string_view type : detector.types) {
        by_type[type].push_back(&detector);
      }
    }
  }
  for (const Node& node : subject.graph().nodes()) {
    for (const auto* detectors : {&of_every_op, &by_type[node.type()]}) {
      for (const OpDetector* detector : *detectors) {
        if (const Found found = detector->detect(node, subject); found.is_fault)
          findings.add(detector->code, node.operation, found.words);
      }
    }
  }
}

}  // namespace

Subject subject_of(const StageFlow& stage, const LaunchRequest& request) {
  return {.stage = stage,
          .format = request.model.format,
          .system_ios_version = ios_version_of(request.job.os),
          .has_given_shapes = !request.job.shapes.empty()};
}

GraphCheck check_graph(const CoreMlModel& model, const ModelFlow& stages, const OpOrigins& origins,
                       const LaunchRequest& request) {
  const Chip chip = request.job.chip.value_or(default_chip);
  const ModelFormat format = request.model.format;
  const bool is_for_core_ml = format != ModelFormat::mil && format != ModelFormat::chain;
  FindingList findings(chip, origins);
  GraphCheck check;
  for (const StageFlow& stage : stages) {
    const Subject subject = subject_of(stage, request);
    std::vector<Detectors> chosen = {constant_detectors(), wrong_op_detectors()};
    if (is_for_core_ml) {
      check_structure(subject, findings);
      chosen.insert(chosen.end(), {definition_detectors(), argument_detectors(), runtime_detectors(),
                                   interface_detectors()});
    }
    // A program that does no work in float16 was never going to be on the Neural Engine.
    if (std::ranges::any_of(stage.graph.nodes(), is_heavy_in_half))
      chosen.insert(chosen.end(), {flexibility_detectors(), weight_detectors(), compiler_detectors()});
    apply_detectors(chosen, subject, chip, findings);
    if (stage.function.ios_version > newest_defined_opset && check.not_checked.empty()) {
      check.not_checked.push_back(
          {.what = FindingKind::load,
           .why = fmt::format(
               "The ops were checked as those of iOS {}, since coremltools defines none for iOS {}.",
               newest_defined_opset, stage.function.ios_version),
           .by_choice = true});
    }
  }
  if (!is_for_core_ml) {
    check.not_checked.push_back({.what = FindingKind::load,
                                 .why = "MIL text goes straight to the Neural Engine's compiler, so Core "
                                        "ML's rules of loading do not apply.",
                                 .by_choice = true});
  } else if (format != ModelFormat::mlmodelc) {
    check_pipeline(model, findings);
  }
  for (const Failure& problem : request.model.problems) {
    if (problem.is(ErrorCode::invalid_model)) findings.add("weights_unreadable", nullptr, problem.detail);
  }
  check.findings = std::move(findings).finish();
  return check;
}

}  // namespace aneprof
