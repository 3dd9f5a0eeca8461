#include "server/jobs/compare/compare_procedure.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <utility>

#include "core/stats/comparison_gates.hpp"
#include "core/stats/job_comparison.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/compare/output_agreement.hpp"
#include "server/jobs/compare/pair_timing.hpp"
#include "server/jobs/measuring/accuracy_check.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"
#include "server/jobs/measuring/model_under_test.hpp"

namespace aneprof {
namespace {

constexpr std::size_t base_side = 0;
constexpr std::size_t candidate_side = 1;

// Holds one compute-unit setting of both models. They stay staged, in case a regression needs confirming.
struct ComparedSetting {
  std::array<PairSide, 2> sides;
  std::array<std::unique_ptr<StagedSetting>, 2> staged;
  bool interleave = true;
  std::vector<MetricEvidence> evidence;
};

bool both_fit_in_memory(const std::array<LaunchRecord, 2>& loads) {
  // Predicting takes more memory than loading did.
  constexpr double headroom = 1.5;
  const auto needed =
      static_cast<double>(loads[0].peak_memory_bytes.value_or(0) + loads[1].peak_memory_bytes.value_or(0));
  return needed * headroom <
         static_cast<double>(loads[1].machine_state.available_memory_bytes.value_or(INT64_MAX));
}

std::string engine_text(const EngineInfo& engine, const JobRequest& request) {
  std::string text = engine.name;
  for (const auto& [option, values] : texts_of(request.engine_options)) {
    text += fmt::format(", {}={}", option, fmt::join(values, "+"));
  }
  return text;
}

class Compare {
 public:
  Compare(const Job& job, const ComparePlan& plan, const JobRun& run)
      : request_(job.request),
        plan_(plan),
        run_(run),
        launches_(run.launches),
        base_(plan.base_request, plan.base, false, run),
        candidate_(request_, job.model, false, run),
        timer_(run.launches, request_.seed.value_or(0)),
        summary_(summarise_changes(base_.model(), candidate_.model())) {
    const SideSettings sides{.base = engine_text(base_.engine(), plan.base_request),
                             .candidate = engine_text(candidate_.engine(), request_)};
    if (sides.base != sides.candidate) summary_.ran_with = sides;
    if (plan.checks_accuracy) accuracy_.emplace(run.workspace, run.launches);
  }

  JobOutcome compare_all() {
    const std::vector<ComputeUnits> settings =
        request_.compute_units.value_or(default_compute_units(candidate_.engine()));
    std::vector<ComparedSetting> compared(settings.size());
    for (std::size_t index = 0; index < settings.size(); ++index) {
      const auto& own = request_.base.value().compute_units;
      compare_setting(
          compared[index],
          own ? own->at(std::min(index, own->size() - 1)) : counterpart_of(settings[index], base_.engine()),
          settings[index]);
    }

    JobResult result{
        .machine = run_.machine, .model = candidate_.model(), .compiled_model = candidate_.compiled()};
    std::vector<Comparison> comparisons = judge_settings(compared);
    result.base_measurements.emplace();
    for (ComparedSetting& setting : compared) {
      result.base_measurements->push_back(std::move(setting.sides[base_side].measurement));
      result.measurements.push_back(std::move(setting.sides[candidate_side].measurement));
    }
    base_.end(*result.base_measurements);
    candidate_.end(result.measurements);
    run_.engines.sweep();

    JobOutcome outcome = outcome_of_measurements(result.measurements, launches_);
    if (outcome.state == JobState::succeeded) {
      const std::vector<std::string> gaps = functions_left_out();
      settle_verdict(summary_, comparisons, request_, lacks_a_setting_ || !gaps.empty());
      result.comparisons = std::move(comparisons);
      result.comparison = summary_;
      settle_gates(result, request_, gaps);
    }
    outcome.result = std::move(result);
    return outcome;
  }

 private:
  ModelUnderTest& model_of(std::size_t side) { return side == base_side ? base_ : candidate_; }

  // Returns a note if the model has functions that were not run, since the change may be in one of them.
  std::vector<std::string> functions_left_out() const {
    const ModelDescription& model = candidate_.model();
    const std::vector<std::string> others = other_functions_of(model, std::nullopt);
    if (request_.function || others.empty() || have_same_content(base_.model(), model)) return {};
    return {fmt::format(
        "Only the function {:?} was compared, and not {}. Name the `function` to compare, with a job or "
        "a benchmark for each that matters.",
        model.default_function.value_or("main"), others)};
  }

  void check_own_outputs(PairSide& candidate) {
    if (accuracy_) accuracy_->add_to(candidate.measurement, candidate.request);
    if (plan_.saves_outputs)
      candidate.measurement.outputs =
          launch_saving_outputs(run_, candidate.request, LaunchKind::outputs, candidate.measurement, {})
              .outputs;
  }

  bool compares_outputs() const {
    return plan_.compares_outputs || (summary_.same_model && base_.engine().name != candidate_.engine().name);
  }

  // Both measurements end with the same status, and an error says which side failed.
  void compare_setting(ComparedSetting& setting, ComputeUnits base_units, ComputeUnits units) {
    Measurement& base = setting.sides[base_side].measurement = base_.begin(base_units);
    Measurement& candidate = setting.sides[candidate_side].measurement = candidate_.begin(units);
    if (!candidate.error) candidate.error = base.error;
    if (candidate.error) {
      note_gap(candidate);
    } else {
      std::optional<std::size_t> preparing;
      attempt(candidate, [&] {
        prepare(setting, preparing);
        launches_.cool_down(candidate);
        setting.evidence = time_pairs(setting.sides, setting.interleave);
        for (const std::size_t side : {base_side, candidate_side}) {
          summarise_warm_launches(setting.sides[side].measurement);
          model_of(side).weigh_doubts(setting.sides[side].measurement);
        }
        check_own_outputs(setting.sides[candidate_side]);
        add_setting(summary_, base, candidate);
        if (plan_.compares_tails) add_tail(summary_, base, candidate);
      });
      if (!candidate.error && compares_outputs())
        check_agreement(setting.sides, run_.workspace.scratch, launches_, summary_);
      for (const std::size_t side : {base_side, candidate_side}) {
        if (setting.staged[side])
          model_of(side).collect_tools(*setting.staged[side], setting.sides[side].measurement);
      }
      if (candidate.error && !launches_.stop()) {
        candidate.error->detail.insert(0, preparing.value_or(timer_.latest_side()) == base_side
                                              ? "The base failed. "
                                              : "The candidate failed. ");
        note_gap(candidate);
      }
    }
    base.status = candidate.status;
    base.error = candidate.error;
  }

  void note_gap(const Measurement& failed) {
    summary_.warnings.push_back(
        fmt::format("{} was not compared. {}", name_of(failed.compute_units), failed.error.value().detail));
    lacks_a_setting_ = true;
  }

  void prepare(ComparedSetting& setting, std::optional<std::size_t>& preparing) {
    std::array<LaunchRecord, 2> loads;
    for (const std::size_t side : {base_side, candidate_side}) {
      preparing = side;
      Measurement& measurement = setting.sides[side].measurement;
      setting.staged[side] = model_of(side).stage(measurement);
      setting.sides[side].request = setting.staged[side]->request;
      loads[side] = model_of(side).prime(*setting.staged[side], measurement);
      model_of(side).plan(*setting.staged[side], measurement, plan_.depth, false);
    }
    preparing.reset();
    setting.interleave = plan_.may_interleave && both_fit_in_memory(loads);
    if (!setting.interleave) summary_.method = ComparisonMethod::sequential;
  }

  std::vector<MetricEvidence> time_pairs(std::array<PairSide, 2>& sides, bool interleave) {
    const std::vector<double> ratios = timer_.time(sides, plan_.pairs, interleave);
    return gather_evidence(sides[base_side].measurement, sides[candidate_side].measurement, ratios);
  }

  std::vector<Comparison> judge_settings(const std::vector<ComparedSetting>& compared) {
    std::vector<MetricEvidence> evidence;
    for (const ComparedSetting& setting : compared) {
      std::ranges::copy(setting.evidence, std::back_inserter(evidence));
    }
    if (evidence.empty()) return {};
    std::ranges::copy(whole_model_evidence({.model = base_.model()}, {.model = candidate_.model()},
                                           evidence.front().compute_units),
                      std::back_inserter(evidence));
    std::vector<Comparison> comparisons = judge_evidence(evidence, request_);
    for (const ComparedSetting& setting : compared) {
      confirm_regressions(setting, comparisons);
    }
    return comparisons;
  }

  // Times fresh pairs, which are not added to the measurements.
  void confirm_regressions(const ComparedSetting& setting, std::vector<Comparison>& comparisons) {
    std::vector<Comparison*> suspects;
    for (Comparison& one : comparisons) {
      if (one.compute_units == setting.sides[candidate_side].measurement.compute_units &&
          one.verdict == Verdict::regressed && !is_exact(one.metric))
        suspects.push_back(&one);
    }
    if (suspects.empty()) return;

    std::vector<MetricEvidence> fresh;
    try {
      std::array<PairSide, 2> sides = {PairSide{.request = setting.sides[base_side].request},
                                       PairSide{.request = setting.sides[candidate_side].request}};
      fresh = time_pairs(sides, setting.interleave);
    } catch (const LaunchError& error) {
      summary_.warnings.push_back("A regression could not be measured again. " + error.detail_with_stderr());
    }
    for (Comparison* suspect : suspects) {
      const auto again = std::ranges::find(fresh, suspect->metric, &MetricEvidence::metric);
      if (again != fresh.end() && again->estimate) {
        confirm(*suspect, *again->estimate);
      } else {
        suspect->verdict = Verdict::inconclusive;
      }
    }
  }

  const JobRequest& request_;
  const ComparePlan& plan_;
  const JobRun& run_;
  JobLaunches& launches_;
  ModelUnderTest base_;
  ModelUnderTest candidate_;
  PairTimer timer_;
  ComparisonSummary summary_;
  std::optional<AccuracyCheck> accuracy_;
  bool lacks_a_setting_ = false;
};

}  // namespace

JobRequest request_for_base(const JobRequest& request, const Machine& machine) {
  const BaseReference& base = request.base.value();
  JobRequest own = request;
  own.model = {.id = base.id, .path = base.path, .name = base.name};
  if (base.engine) own.engine = base.engine;
  for (const EngineInfo& engine : machine.engines) {
    if (engine.name == base.engine)
      own.engine_options =
          only_those_named(own.engine_options, engine.options.value_or(std::vector<std::string>()));
  }
  own.engine_options = overlaid(own.engine_options, base.engine_options.value_or(EngineOptions()));
  return own;
}

ComparePlan compare_plan_of(const JobRequest& request, const Machine& machine) {
  const JobRequest base = request_for_base(request, machine);
  return {.base = {.id = base.model.id.value(), .name = base.model.name.value()},
          .base_request = base,
          .pairs = request.pairs.value(),
          .may_interleave = request.interleave.value_or(true),
          .depth = request.detailed ? PlanDepth::details : PlanDepth::devices,
          .compares_outputs = request.accuracy,
          .compares_tails = base.engine_options.realtime || request.engine_options.realtime,
          .checks_accuracy = request.min_snr_db.has_value(),
          .saves_outputs = request.save_outputs};
}

JobOutcome compare_settings(const Job& job, const ComparePlan& plan, const JobRun& run) {
  return Compare(job, plan, run).compare_all();
}

}  // namespace aneprof
