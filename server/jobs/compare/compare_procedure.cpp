#include "server/jobs/compare/compare_procedure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/diff/description_diff.hpp"
#include "core/diff/upper_bound.hpp"
#include "core/gates/comparison_gates.hpp"
#include "core/stats/job_comparison.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/compare/cold_loads.hpp"
#include "server/jobs/compare/output_agreement.hpp"
#include "server/jobs/compare/pair_trials.hpp"
#include "server/jobs/measuring/accuracy_check.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"
#include "server/jobs/measuring/model_checks.hpp"
#include "server/models/input_files.hpp"

namespace aneprof {
namespace {

// Holds one compute-unit setting of both models. They stay staged, in case a regression needs confirming.
struct ComparedSetting {
  std::array<PairSide, 2> sides;
  std::optional<std::array<PairSide, 2>> at_upper_bound;
  std::array<std::unique_ptr<StagedSetting>, 2> staged;
  bool interleave = true;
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
        settings_(request_.compute_units.value_or(default_compute_units(candidate_.engine()))),
        upper_shapes_(common_upper_bound(base_.model(), plan.base_request, candidate_.model(), request_)),
        timer_(run.launches, request_.seed.value_or(0), request_.pairs.value_or(usual_pairs)),
        cold_loads_(job, plan, run),
        trials_(request_, for_all_settings(1, 1), for_all_settings(3, 2)),
        summary_(summarise_changes(base_.model(), candidate_.model())) {
    const SideSettings sides{.base = engine_text(base_.engine(), plan.base_request),
                             .candidate = engine_text(candidate_.engine(), request_)};
    if (sides.base != sides.candidate) summary_.ran_with = sides;
    if (plan.checks_accuracy) accuracy_.emplace(request_, run);
    if (!request_.pairs && request_.pairs_budget_s > trials_.budget_s())
      summary_.warnings.push_back(
          fmt::format("`pairs_budget_s` was cut to {:.0f}, so that the job stays within its `timeout_s`.",
                      trials_.budget_s()));
  }

  JobOutcome compare_all() {
    diff_models();
    std::vector<ComparedSetting> compared(settings_.size());
    for (std::size_t index = 0; index < settings_.size(); ++index) {
      const auto& own = request_.base.value().compute_units;
      compare_setting(
          compared[index],
          own ? own->at(std::min(index, own->size() - 1)) : counterpart_of(settings_[index], base_.engine()),
          settings_[index]);
    }

    JobResult base_result{.model = base_.model()};
    JobResult result{
        .machine = run_.machine, .model = candidate_.model(), .compiled_model = candidate_.compiled()};
    if (const Omittable<PredictedChange>& share = summary_.diff.value().predicted) {
      base_result.predicted = PredictedShare{.chip = share->chip, .ane_percent = share->base_ane_percent};
      result.predicted = PredictedShare{.chip = share->chip, .ane_percent = share->ane_percent};
    } else if (!launches_.stop()) {
      result.predicted = candidate_.predict_share();
    }
    std::vector<Comparison> comparisons =
        trials_.judge([&](ComputeUnits units) { return whole_model_evidence(base_result, result, units); },
                      summary_.warnings);
    move_measurements(compared, result);
    base_.end(result.base_measurements.value());
    candidate_.end(result.measurements);
    run_.engines.sweep();
    check_models(result);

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

  // Adds up what each setting needs at the usual shapes, at the upper bound, and for its cold loads.
  int for_all_settings(int at_usual_shapes, int at_upper_bound) const {
    const int each = at_usual_shapes + (upper_shapes_.second.empty() ? 0 : at_upper_bound) +
                     (plan_.compares_cold_loads ? 1 : 0);
    return each * static_cast<int>(settings_.size());
  }

  void diff_models() {
    const std::optional<std::string> error = try_optional_step([&] {
      DiffOutcome outcome =
          run_.differ.diff(base_.model(), candidate_.model(), chip_to_predict_for(run_), request_.function);
      summary_.diff = std::move(outcome.diff);
      op_pairs_ = std::move(outcome.op_pairs);
    });
    if (!error) return;
    summary_.diff = diff_descriptions(base_.model(), candidate_.model());
    summary_.warnings.push_back("The graphs and the weights were not compared. " + *error);
  }

  // The base is checked only to tell which findings are new.
  void check_models(JobResult& result) const {
    result.check = check_measured_model(candidate_.model(), request_, result.measurements, run_);
    if (result.check && !result.check->findings.empty())
      result.base_check =
          check_measured_model(base_.model(), plan_.base_request, result.base_measurements.value(), run_);
  }

  void move_measurements(std::vector<ComparedSetting>& compared, JobResult& result) const {
    std::vector<Measurement>& of_the_base = result.base_measurements.emplace();
    UpperBound upper{.shapes = upper_shapes_.second};
    std::vector<Measurement>& upper_of_the_base = upper.base_measurements.emplace();
    for (ComparedSetting& setting : compared) {
      of_the_base.push_back(std::move(setting.sides[base_side].measurement));
      result.measurements.push_back(std::move(setting.sides[candidate_side].measurement));
      if (!setting.at_upper_bound) continue;
      upper_of_the_base.push_back(std::move((*setting.at_upper_bound)[base_side].measurement));
      upper.measurements.push_back(std::move((*setting.at_upper_bound)[candidate_side].measurement));
    }
    if (!upper.measurements.empty()) result.upper_bound = std::move(upper);
  }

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

  // Both measurements end with the same status, and an error says which side failed.
  void compare_setting(ComparedSetting& setting, ComputeUnits base_units, ComputeUnits units) {
    Measurement& base = setting.sides[base_side].measurement = base_.begin(base_units);
    Measurement& candidate = setting.sides[candidate_side].measurement = candidate_.begin(units);
    if (!candidate.error) candidate.error = base.error;
    if (candidate.error) {
      note_gap(candidate, std::nullopt);
      base.status = candidate.status;
      base.error = candidate.error;
      return;
    }
    attempt_pairs(setting.sides, std::nullopt, [&] {
      prepare(setting);
      launches_.cool_down(candidate);
      time_pairs(setting.sides, setting.interleave, std::nullopt);
      time_cold_loads(setting.sides);
      check_own_outputs(setting.sides);
      add_setting(summary_, base, candidate, op_pairs_);
      if (plan_.compares_tails) add_tail(summary_, base, candidate);
    });
    if (!candidate.error && !upper_shapes_.second.empty()) compare_at_upper_bound(setting);
    for (const std::size_t side : {base_side, candidate_side}) {
      if (setting.staged[side])
        model_of(side).collect_tools(*setting.staged[side], setting.sides[side].measurement);
    }
  }

  void compare_at_upper_bound(ComparedSetting& setting) {
    std::array<PairSide, 2>& sides = setting.at_upper_bound.emplace();
    for (const std::size_t side : {base_side, candidate_side}) {
      sides[side] = {.request = setting.sides[side].request,
                     .measurement = model_of(side).begin(setting.sides[side].measurement.compute_units)};
      sides[side].request.job.shapes = side == base_side ? upper_shapes_.first : upper_shapes_.second;
    }
    make_partners(sides[base_side].request, sides[candidate_side].request);
    attempt_pairs(sides, upper_shapes_.second, [&] {
      time_pairs(sides, setting.interleave, upper_shapes_.second);
      if (accuracy_ && !request_.dataset)
        accuracy_->add_to(sides[candidate_side].measurement, sides[candidate_side].request);
    });
  }

  // Runs `work`, and then compares the outputs. `shapes` are set at the upper bound.
  void attempt_pairs(std::array<PairSide, 2>& sides, const Omittable<Shapes>& shapes,
                     const std::function<void()>& work) {
    Measurement& base = sides[base_side].measurement;
    Measurement& candidate = sides[candidate_side].measurement;
    const std::size_t earlier_trials = trials_.count();
    attempt(candidate, work);
    if (!candidate.error) {
      compare_outputs(sides, shapes);
    } else if (!launches_.stop()) {
      candidate.error->detail.insert(0, preparing_.value_or(timer_.latest_side()) == base_side
                                            ? "The base failed. "
                                            : "The candidate failed. ");
      note_gap(candidate, shapes);
    }
    if (candidate.error) trials_.keep_first(earlier_trials);
    preparing_.reset();
    base.status = candidate.status;
    base.error = candidate.error;
  }

  void note_gap(const Measurement& failed, const Omittable<Shapes>& shapes) {
    summary_.warnings.push_back(fmt::format(
        "{} was not compared. {}", setting_text(failed.compute_units, shapes), failed.error.value().detail));
    lacks_a_setting_ = true;
  }

  void prepare(ComparedSetting& setting) {
    std::array<LaunchRecord, 2> loads;
    for (const std::size_t side : {base_side, candidate_side}) {
      preparing_ = side;
      Measurement& measurement = setting.sides[side].measurement;
      std::unique_ptr<StagedSetting>& staged = setting.staged[side] = model_of(side).stage(measurement);
      // The plan is timed too, so even the base's must know the candidate's inputs.
      const JobRequest& other = side == base_side ? request_ : plan_.base_request;
      staged->request.partner = Partner{.model = model_of(1 - side).model(),
                                        .job = other,
                                        .input_files = find_input_files(other, run_.workspace.blobs),
                                        .leads = side == candidate_side};
      staged->request.partner->job.dataset.reset();
      setting.sides[side].request = staged->request;
      loads[side] = model_of(side).prime(*staged, measurement);
      model_of(side).plan(*staged, measurement, plan_.depth, false);
    }
    preparing_.reset();
    setting.interleave = plan_.may_interleave && both_fit_in_memory(loads);
    if (!setting.interleave) summary_.method = ComparisonMethod::sequential;
  }

  void time_pairs(std::array<PairSide, 2>& sides, bool interleave, const Omittable<Shapes>& shapes) {
    trials_.run(sides, [this, interleave, shapes](std::array<PairSide, 2>& timed) -> Sampler {
      return [this, interleave, shapes, &timed, ratios = std::vector<double>()](int pairs) mutable {
        timer_.time(timed, ratios, pairs, interleave);
        return at_shapes(
            gather_evidence(timed[base_side].measurement, timed[candidate_side].measurement, ratios), shapes);
      };
    });
    for (const std::size_t side : {base_side, candidate_side}) {
      summarise_warm_launches(sides[side].measurement);
      model_of(side).weigh_doubts(sides[side].measurement);
    }
  }

  void time_cold_loads(std::array<PairSide, 2>& sides) try {
    if (plan_.compares_cold_loads) {
      trials_.run(sides, [this](std::array<PairSide, 2>& timed) { return cold_loads_.sampler(timed); });
    } else if (plan_.times_a_cold_load) {
      cold_loads_.load(candidate_side, sides[candidate_side].measurement);
    }
  } catch (const LaunchError& error) {
    if (launches_.stop()) throw;
    summary_.warnings.push_back("The other times stand, but a cold load failed. " +
                                error.detail_with_stderr());
  }

  void check_own_outputs(std::array<PairSide, 2>& sides) {
    auto& [base, candidate] = sides;
    if (accuracy_) accuracy_->add_to(candidate.measurement, candidate.request);
    // The base's figure is only for the reader to hold the candidate's against, so its failure is not told.
    if (Measurement scratch; accuracy_ && accuracy_->is_independent_of(plan_.base.id)) {
      accuracy_->add_to(scratch, base.request);
      base.measurement.accuracy = std::move(scratch.accuracy);
    }
    if (plan_.saves_outputs)
      candidate.measurement.outputs =
          launch_saving_outputs(run_, candidate.request, LaunchKind::outputs, candidate.measurement, {})
              .outputs;
  }

  void compare_outputs(std::array<PairSide, 2>& sides, const Omittable<Shapes>& shapes) {
    const bool should_agree =
        request_.accuracy || (summary_.same_model && base_.engine().name != candidate_.engine().name);
    const bool may_differ =
        !summary_.same_content || summary_.ran_with ||
        sides[base_side].measurement.compute_units != sides[candidate_side].measurement.compute_units;
    if (!should_agree && !(may_differ && has_gate(request_, outputs_gate))) return;
    OutputAgreement agreement =
        check_agreement(sides,
                        shapes ? std::vector<TensorFiles>()
                               : find_sample_files(request_, &DatasetSample::inputs, run_.workspace.blobs),
                        run_);
    agreement.shapes = shapes;
    if (agreement.error) {
      summary_.warnings.push_back("The times stand, but the outputs were not compared. " + *agreement.error);
    } else if (should_agree && !plan_.checks_accuracy && !agreement.agree && !gap_in(agreement.outputs)) {
      summary_.warnings.push_back(
          fmt::format("With {}, the two sides' outputs do not agree to the {} dB that are expected.",
                      setting_text(agreement.compute_units, shapes), least_snr_of_agreement_db));
    }
    (summary_.agreement ? *summary_.agreement : summary_.agreement.emplace()).push_back(std::move(agreement));
  }

  const JobRequest& request_;
  const ComparePlan& plan_;
  const JobRun& run_;
  JobLaunches& launches_;
  ModelUnderTest base_;
  ModelUnderTest candidate_;
  std::vector<ComputeUnits> settings_;
  // These go by the base's names, and then by the candidate's.
  std::pair<Shapes, Shapes> upper_shapes_;
  PairTimer timer_;
  ColdLoads cold_loads_;
  PairTrials trials_;
  ComparisonSummary summary_;
  std::vector<OpPair> op_pairs_;
  std::optional<AccuracyCheck> accuracy_;
  // This is the side that is being loaded, before any pair is timed.
  std::optional<std::size_t> preparing_;
  bool lacks_a_setting_ = false;
};

}  // namespace

JobOutcome compare_settings(const Job& job, const ComparePlan& plan, const JobRun& run) {
  return Compare(job, plan, run).compare_all();
}

}  // namespace aneprof
