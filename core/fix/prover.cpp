#include "core/fix/prover.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "core/engines/registry.hpp"
#include "core/fallback/analysis.hpp"
#include "core/fix/chained_model.hpp"
#include "core/gates/check_report.hpp"
#include "core/measure/output_score.hpp"
#include "core/measure/shared_inputs.hpp"
#include "core/measure/simulation.hpp"
#include "core/model/graph/npy.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

// Two ways of rounding the same sums differ by about this much through chance alone.
constexpr double rounding_luck_db = 1;

// Whole numbers, such as labels, are judged by the share that is equal, and the others by their SNR.
double figure_of(const OutputAccuracy& output) {
  if (output.exact) return HUGE_VAL;
  if (output.new_non_finite_count) return -HUGE_VAL;
  return output.equal_percent.value_or(output.snr_db.value_or(-HUGE_VAL));
}

double figure_if_sound(const OutputAccuracy& output) {
  return reaches(output, usual_least_snr_db) ? figure_of(output) : HUGE_VAL;
}

std::map<std::string, Shape> input_shapes_of(const LaunchRequest& request) {
  std::map<std::string, Shape> shapes;
  const SharedInputs shared = plan_shared_inputs(request);
  for (const InputPlan& plan : shared.plans) {
    shapes[plan.name] = plan.shape;
  }
  return shapes;
}

std::string function_name_of(const LaunchRequest& request) {
  return request.job.function.value_or(request.model.default_function.value_or("main"));
}

void note_findings(Candidate& candidate, const std::vector<CheckFinding>& findings, bool is_from_a_run) {
  for (const CheckFinding& finding : findings) {
    std::int64_t& count = candidate.faults[finding.code];
    count = std::max({count, finding.op_count, std::int64_t{1}});
    if (is_from_a_run) candidate.faults_of_a_run.insert(finding.code);
    for (const std::string& rewrite : finding.rewrites.value_or(std::vector<std::string>())) {
      Call& call = candidate.calls[rewrite];
      call.codes.insert(finding.code);
      call.ops.insert(finding.ops.begin(), finding.ops.end());
      call.is_from_a_run = call.is_from_a_run || is_from_a_run;
    }
  }
}

void note_causes(Candidate& candidate, const Fallback& prediction) {
  for (const FallbackReason& reason : prediction.reasons) {
    candidate.ops_on_the_cpu.insert(reason.ops.begin(), reason.ops.end());
    for (const std::string& rewrite : reason.rewrites.value_or(std::vector<std::string>())) {
      candidate.calls[rewrite].codes.insert(reason.code);
      candidate.calls[rewrite].ops.insert(reason.ops.begin(), reason.ops.end());
    }
  }
}

void note_extremes(std::map<std::string, std::vector<double>>& extremes,
                   const std::vector<Reading>& readings) {
  for (const Reading& reading : readings) {
    const Statistic statistic = reading.probe.statistic;
    const bool is_extreme = statistic == Statistic::highest || statistic == Statistic::lowest;
    if (!is_extreme || !reading.probe.parameter.empty() || !std::isfinite(reading.value)) continue;
    std::vector<double>& ends = extremes.try_emplace(reading.op_name, 2, 0.0).first->second;
    if (statistic == Statistic::lowest) ends.front() = std::min(ends.front(), -reading.value);
    if (statistic == Statistic::highest) ends.back() = std::max(ends.back(), reading.value);
  }
}

// Scores one precision of a model against the original's outputs, in the order of the original's description.
class Scores {
 public:
  explicit Scores(const std::vector<Feature>& outputs) {
    // A classifier's label follows from its scores, and may flip between two that are nearly equal.
    const bool has_scores = std::ranges::count(outputs, FeatureKind::dictionary, &Feature::kind) > 0;
    for (const Feature& output : outputs) {
      const bool is_a_label = output.kind == FeatureKind::string || output.kind == FeatureKind::number;
      if (!has_scores || !is_a_label) scores_.emplace_back(output.name, output.kind);
    }
  }

  void add(const std::vector<NamedTensor>& outputs, const TensorFiles& expected, bool is_padded) {
    for (OutputScore& score : scores_) {
      const std::string& name = score.notes().name;
      const auto output = std::ranges::find(outputs, name, &NamedTensor::name);
      if (output == outputs.end()) throw Error(ErrorCode::predict_failed, "It lacks the output {:?}.", name);
      score.add(output->tensor, parse_npy(MappedFile(expected.at(name)).bytes()), is_padded);
    }
  }

  std::size_t size() const { return scores_.size(); }
  OutputAccuracy at(std::size_t place) const { return scores_.at(place).result(); }

 private:
  std::vector<OutputScore> scores_;
};

}  // namespace

Prover::Prover(const LaunchRequest& request) : request_(request), folder_(request.cache_directory) {
  for (const FixCase& one : request.fix_cases) {
    LaunchRequest own = request;
    own.job.function = one.function;
    own.job.shapes = one.shapes;
    if (!one.takes_given_inputs) {
      own.job.inputs.clear();
      own.input_files.clear();
      own.sample_inputs.clear();
    }
    references_.push_back({.request = std::move(own)});
  }
}

std::vector<FixedFunction> Prover::fixed_functions() const {
  std::vector<FixedFunction> functions;
  for (std::size_t index = 0; index < references_.size(); ++index) {
    const LaunchRequest& own = references_[index].request;
    if (const Omittable<std::string>& name = request_.fix_cases[index].fixed_name)
      functions.push_back({.name = *name, .source = function_name_of(own), .shapes = input_shapes_of(own)});
  }
  return functions;
}

LaunchRequest Prover::request_for(const ModelOnDisk& model, std::size_t index) const {
  LaunchRequest request = references_.at(index).request;
  const Omittable<std::string>& fixed_name = request_.fix_cases.at(index).fixed_name;
  if (!request.job.shapes.empty()) request.input_shapes = input_shapes_of(request);
  request.model_path = model.path;
  request.model = model.description;
  if (fixed_name && model.description.functions &&
      std::ranges::count(*model.description.functions, *fixed_name, &Signature::name) > 0)
    request.job.function = fixed_name;
  const std::vector<Feature> inputs = signature_of(request.model, request.job.function).inputs;
  std::erase_if(request.input_shapes, [&](const auto& shape) {
    return std::ranges::count(inputs, shape.first, &Feature::name) == 0;
  });
  return request;
}

void Prover::look_at(Candidate& candidate) const {
  candidate.check = {.chip = request_.job.chip.value_or(default_chip),
                     .os = request_.job.os,
                     .model = {.id = request_.model.id, .name = request_.model.name}};
  std::set<std::string> functions;
  for (std::size_t index = 0; index < references_.size(); ++index) {
    const LaunchRequest request = request_for(candidate.model(), index);
    const Fallback prediction = analyse_fallback(request);
    // A function that has several cases is reported for the first.
    if (functions.insert(function_name_of(request)).second) add_prediction(candidate.check, prediction, true);
    note_findings(candidate, prediction.findings.value(), false);
    note_causes(candidate, prediction);
    candidate.ane_percent +=
        prediction.placement.by_cost.value_or(DeviceShares()).ane / static_cast<double>(references_.size());
  }
  settle(candidate.check);
}

void Prover::run(Candidate& candidate) {
  if (candidate.was_run) return;
  for (std::size_t index = 0; index < references_.size(); ++index) {
    candidate.agreements.push_back(run_case(candidate, index, false));
    if (!original_) references_[index].own = candidate.agreements.back();
  }
  candidate.was_run = true;
  settle(candidate.check);
  if (!original_) original_ = candidate;
}

std::vector<OutputProof> Prover::run_case(Candidate& candidate, std::size_t index, bool rounds_float32) {
  Reference& reference = references_.at(index);
  const std::vector<Feature> outputs = signature_of(request_.model, reference.request.job.function).outputs;
  std::list<TemporaryDirectory> folders;
  const auto request_of = [&](const ModelOnDisk& model) {
    LaunchRequest request = request_for(model, index);
    request.cache_directory = folders.emplace_back(folder_.path()).path();
    request.rounds_float32 = rounds_float32;
    return request;
  };
  const LaunchRequest request = request_of(candidate.model());
  Scores wide_scores(outputs);
  Scores rounded_scores(outputs);
  std::size_t samples = 0;
  SimulationHooks hooks{.sample_source = &reference.request};
  hooks.observe = [&](std::size_t number, const Sample& sample, LoadedModel& wide, LoadedModel& rounded) {
    const std::vector<NamedTensor> values = wide.outputs();
    for (std::size_t place = 0; !original_ && place < values.size(); ++place) {
      const std::string path = folder_.path() / fmt::format("{}-{}-{}.npy", index, number, place);
      write_file(path, to_npy(values[place].tensor));
      reference.outputs[number][values[place].name] = path;
    }
    if (!reference.outputs.contains(number)) return;
    ++samples;
    wide_scores.add(values, reference.outputs.at(number), sample.is_padded);
    rounded_scores.add(rounded.outputs(), reference.outputs.at(number), sample.is_padded);
    note_extremes(candidate.extremes[function_name_of(request)], wide.readings());
  };
  if (candidate.parts.size() > 1) {
    hooks.surround = [&](std::unique_ptr<LoadedModel> main, LaunchKind kind) {
      std::vector<std::unique_ptr<LoadedModel>> loaded;
      for (const auto& [role, part] : candidate.parts) {
        LaunchRequest loading = request_of(part);
        loading.kind = kind;
        loaded.push_back(role == PartRole::model ? nullptr : start_engine(request.engine)->load(loading));
      }
      const std::size_t main_index = candidate.parts.count(PartRole::before);
      loaded[main_index] = std::move(main);
      std::vector<std::string> names;
      std::ranges::transform(outputs, std::back_inserter(names), &Feature::name);
      return chain_of(std::move(loaded), main_index, std::move(names));
    };
  }
  LaunchResult result = simulate_numbers(request, hooks);
  if (samples < reference.outputs.size())
    throw Error(ErrorCode::predict_failed, "It fails on a sample that the original takes.");

  note_findings(candidate, result.findings, true);
  const Omittable<std::string> function = other_functions_of(request.model, request.job.function).empty()
                                              ? Omittable<std::string>()
                                              : function_name_of(request);
  std::erase_if(result.findings, [&](const CheckFinding& found) {
    return std::ranges::any_of(candidate.check.findings, [&](const CheckFinding& known) {
      return known.code == found.code && known.function == function;
    });
  });
  add_findings(candidate.check, std::move(result.findings), function);
  candidate.check.samples = candidate.check.samples.value_or(0) + result.simulated_samples.value_or(0);

  std::vector<OutputProof> agreements;
  agreements.reserve(wide_scores.size());
  for (std::size_t place = 0; place < wide_scores.size(); ++place) {
    agreements.push_back({.wide = wide_scores.at(place), .rounded = rounded_scores.at(place)});
  }
  return agreements;
}

std::optional<std::string> Prover::disagreement_of(const Candidate& candidate) {
  for (std::size_t index = 0; index < references_.size(); ++index) {
    for (std::size_t place = 0; place < candidate.agreements.at(index).size(); ++place) {
      if (auto words = disagreement_in(candidate.agreements[index][place], index, place)) return words;
    }
  }
  return std::nullopt;
}

// In float32, the candidate shows whether it still means the same. With float16 simulated, it shows whether
// it lost precision. An original whose own float16 is broken excuses only the second.
std::optional<std::string> Prover::disagreement_in(const OutputProof& output, std::size_t index,
                                                   std::size_t place) {
  Reference& reference = references_.at(index);
  const OutputAccuracy& own = reference.own.at(place).rounded;
  if (output.wide.not_comparable)
    return fmt::format("Output {:?} cannot be compared with the original's. {}", own.name,
                       *output.wide.not_comparable);
  const double wanted =
      output.wide.equal_percent ? 100 : request_.job.min_snr_db.value_or(least_snr_of_a_rewrite_db);
  const double luck = output.wide.equal_percent ? 0 : rounding_luck_db;
  double least = std::min(wanted, figure_if_sound(own) - luck);
  if (request_.model.precision == "float32" && figure_of(output.rounded) < least) {
    if (!reference.converted) {
      Candidate scratch = original_.value();
      reference.converted = run_case(scratch, index, true);
    }
    least = std::min(least, figure_if_sound(reference.converted->at(place).rounded) - luck);
  }
  const bool is_same = figure_of(output.wide) >= least;
  if (is_same && figure_of(output.rounded) >= std::min(least, figure_of(own) - luck)) return std::nullopt;
  return fmt::format("It does not agree with the original: {}, {}, and needs {:.1f}{}.",
                     is_same ? "with float16 simulated" : "in float32",
                     figures_text(is_same ? output.rounded : output.wide), least,
                     output.wide.equal_percent ? "% equal" : " dB (--min-snr)");
}

Omittable<OutputAccuracy> worst_agreement_of(const Candidate& candidate,
                                             OutputAccuracy OutputProof::* precision) {
  std::vector<OutputAccuracy> outputs;
  for (const std::vector<OutputProof>& of_a_case : candidate.agreements) {
    std::ranges::transform(of_a_case, std::back_inserter(outputs), precision);
  }
  const OutputAccuracy* worst = worst_output(outputs);
  return worst == nullptr ? Omittable<OutputAccuracy>() : *worst;
}

}  // namespace aneprof
