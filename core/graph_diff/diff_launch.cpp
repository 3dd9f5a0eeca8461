#include "core/graph_diff/diff_launch.hpp"

#include <fmt/format.h>

#include "core/check/graph_check.hpp"
#include "core/diff/description_diff.hpp"
#include "core/diff/diff_summary.hpp"
#include "core/diff/feature_pairs.hpp"
#include "core/diff/op_differences.hpp"
#include "core/fallback/predicted_steps.hpp"
#include "core/fallback/reasons.hpp"
#include "core/graph_diff/onnx_graph.hpp"
#include "core/graph_diff/op_changes.hpp"
#include "core/graph_diff/program_graph.hpp"
#include "core/graph_diff/weight_changes.hpp"
#include "core/stats/shares.hpp"

namespace aneprof {
namespace {

// The graph refers to the model, so this is never moved.
struct DiffedModel {
  DiffedModel(const ModelDescription& described, const std::filesystem::path& path) : description(described) {
    if (described.format == ModelFormat::onnx) graph = graph_of_onnx(path);
    if (holds_core_ml_ops(described.format))
      graph = graph_of_program(core_ml.emplace(read_coreml_model(path, described.format)));
  }
  DiffedModel(const DiffedModel&) = delete;
  DiffedModel& operator=(const DiffedModel&) = delete;
  ~DiffedModel() = default;

  const ModelDescription& description;
  std::optional<CoreMlModel> core_ml;
  std::optional<OpGraph> graph;
};

// Inputs and outputs are matched by name, so one that was renamed gets its old name back.
void use_the_bases_names(OpGraph& graph, const ModelDescription& base, const ModelDescription& candidate) {
  std::map<std::string, std::string> old_names;
  for (const auto part : {&ModelDescription::inputs, &ModelDescription::outputs, &ModelDescription::states}) {
    for (const FeaturePair& pair : pair_features(base.*part, candidate.*part)) {
      if (pair.base && pair.candidate)
        old_names[(candidate.*part)[*pair.candidate].name] = (base.*part)[*pair.base].name;
    }
  }
  for (OpNode& node : graph.nodes) {
    if (!node.is_op && old_names.contains(node.name)) node.name = old_names.at(node.name);
  }
}

// Lists the pairs of the function that the request names, or of the default one.
std::vector<OpPair> op_pairs_of(const OpGraph& base, const OpGraph& candidate, const OpMatching& matching,
                                const LaunchRequest& request) {
  const std::string usual = request.model.default_function.value_or("main");
  const std::string function =
      request.job.function.value_or(usual) == usual ? "" : request.job.function.value();
  std::vector<OpPair> pairs;
  for (std::size_t place = 0; place < candidate.nodes.size(); ++place) {
    const OpNode& node = candidate.nodes[place];
    if (!node.is_op || node.function != function || !matching.of_candidate[place]) continue;
    const OpNode& earlier = base.nodes[matching.of_candidate[place].value()];
    pairs.push_back(
        {.stage = node.stage, .name = node.name, .base_stage = earlier.stage, .base_name = earlier.name});
  }
  return pairs;
}

void compare_weights(ModelDiff& diff, const DiffedModel& base, const DiffedModel& candidate,
                     const OpMatching& matching) try {
  for (const DiffedModel* model : {&base, &candidate}) {
    if (const std::vector<Failure>& problems = model->description.problems; !problems.empty())
      throw Error(ErrorCode::incomplete_model, "{}: {}", model->description.name, problems.front().detail);
  }
  add_weight_changes(diff, base.graph.value(), candidate.graph.value(), matching);
  if (diff.weights == WeightChange::unknown)
    diff.notes.emplace_back("Some constants differ, but not in a way that only training explains.");
} catch (const Error& error) {
  diff.notes.push_back(fmt::format("The weights were not compared. {}", error.what()));
}

// Returns nullopt for a model that will not load.
std::optional<std::vector<PlacedOp>> predict_places(const DiffedModel& diffed, const JobRequest& job) {
  const CoreMlModel& model = diffed.core_ml.value();
  const ModelFlow stages = flow_of(model, job.function);
  if (std::ranges::any_of(check_graph(model, stages, {}, {.model = diffed.description, .job = job}).findings,
                          stops_loading))
    return std::nullopt;
  std::vector<PlacedOp> ops;
  for (const Step& step :
       predict_steps(list_op_facts(stages), {}, {.chip = job.chip.value_or(default_chip)})) {
    ops.push_back({.stage = step.op.stage.value_or(""),
                   .name = step.op.name,
                   .type = step.op.type,
                   .device = step.op.device,
                   .cost = cost_as_placed(step)});
  }
  return ops;
}

double ane_share_of(const std::vector<PlacedOp>& ops) {
  std::map<Device, double> costs;
  for (const PlacedOp& op : ops) {
    costs[op.device.value()] += op.cost;
  }
  return shares_of(costs).value_or(DeviceShares()).ane;
}

PredictedChange predicted_change(const std::vector<PlacedOp>& before, const std::vector<PlacedOp>& after,
                                 const JobRequest& job, const std::vector<OpPair>& pairs) {
  OpDifferences differences = compare_placed_ops(before, after, pairs, ComputeUnits::cpu_and_neural_engine);
  const std::int64_t moved_op_count = std::ssize(differences.moved);
  differences.moved.resize(std::min(differences.moved.size(), most_listed_changes));
  return {.chip = job.chip.value_or(default_chip),
          .base_ane_percent = ane_share_of(before),
          .ane_percent = ane_share_of(after),
          .moved_op_count = moved_op_count,
          .moved_ops = std::move(differences.moved),
          .slower_ops = std::move(differences.slower)};
}

}  // namespace

LaunchResult diff_models(const LaunchRequest& request) {
  const Partner& partner = request.partner.value();
  const DiffedModel base(partner.model, partner.model_path);
  DiffedModel candidate(request.model, request.model_path);
  LaunchResult result;
  ModelDiff& diff = result.diff.emplace(diff_descriptions(partner.model, request.model));
  if (!base.graph || !candidate.graph) {
    if (diff.graph != GraphChange::same)
      diff.notes.emplace_back("The ops and the weights are compared only for ML Programs and ONNX models.");
    return result;
  }

  use_the_bases_names(*candidate.graph, partner.model, request.model);
  const OpMatching matching = match_ops(*base.graph, *candidate.graph);
  const bool have_one_format = base.core_ml.has_value() == candidate.core_ml.has_value();
  if (have_one_format) {
    add_op_changes(diff, *base.graph, *candidate.graph, matching);
    result.op_pairs = op_pairs_of(*base.graph, *candidate.graph, matching, request);
  } else {
    diff.notes.emplace_back("The two formats have different ops, which are therefore not compared.");
  }
  if (diff.weights == WeightChange::unknown) compare_weights(diff, base, candidate, matching);
  // Each converter folds constants in its own way, so values that differ prove no training.
  if (!have_one_format && diff.weights == WeightChange::changed) diff.weights = WeightChange::unknown;
  if (base.core_ml && candidate.core_ml) {
    const auto before = predict_places(base, request.job);
    const auto after = predict_places(candidate, request.job);
    if (before && after) diff.predicted = predicted_change(*before, *after, request.job, result.op_pairs);
    if (!before || !after)
      diff.notes.push_back(
          fmt::format("The {} will not load, so no placement is predicted. `aneprof check` says why.",
                      after ? "base" : "candidate"));
  }
  // A cast that only has a new name has no partner, and would otherwise count as added work.
  if (diff.predicted && diff.graph == GraphChange::same && diff.predicted->moved_op_count == 0)
    diff.predicted->slower_ops.clear();
  diff.summary = summary_of(diff);
  return result;
}

}  // namespace aneprof
