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
#include "server/jobs/measuring/measurement_doubts.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"
#include "server/jobs/measuring/subject.hpp"
#include "server/jobs/profile/profile_procedure.hpp"

namespace aneprof {
namespace {

constexpr std::size_t base_side = 0;
constexpr std::size_t candidate_side = 1;

// One setting of both models. It stays laid out, in case a regression needs confirming.
struct Contest {
  std::array<PairSide, 2> sides;
  std::array<std::unique_ptr<StagedSetting>, 2> staged;
  bool interleave = true;
  std::vector<MetricEvidence> evidence;
};

bool both_fit_in_memory(const std::array<LaunchRecord, 2>& loads) {
  // Predicting takes more than loading did.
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
  Compare(const Job& job, const Facilities& facilities, JobLaunches& launches)
      : request_(job.request),
        base_request_(request_for_base(job.request, facilities.machine)),
        facilities_(facilities),
        launches_(launches),
        machine_(current_machine(facilities)),
        base_(base_request_, {.id = base_request_.model.id.value(), .name = base_request_.model.name.value()},
              machine_, facilities, launches),
        candidate_(request_, job.model, machine_, facilities, launches),
        timer_(launches, request_.seed.value_or(0)),
        summary_(summarise_changes(base_.model(), candidate_.model())) {
    const SideSettings sides{.base = engine_text(base_.engine(), base_request_),
                             .candidate = engine_text(candidate_.engine(), request_)};
    if (sides.base != sides.candidate) summary_.ran_with = sides;
    if (request_.min_snr_db) accuracy_.emplace(facilities, launches);
  }

  JobOutcome run() {
    const std::vector<ComputeUnits> settings =
        request_.compute_units.value_or(default_compute_units(candidate_.engine()));
    std::vector<Contest> contests(settings.size());
    for (std::size_t index = 0; index < settings.size(); ++index) {
      const auto& own = request_.base.value().compute_units;
      hold(contests[index],
           own ? own->at(std::min(index, own->size() - 1)) : counterpart_of(settings[index], base_.engine()),
           settings[index]);
    }

    JobResult result{
        .machine = machine_, .model = candidate_.model(), .compiled_model = candidate_.compiled()};
    std::vector<Comparison> comparisons = judge_contests(contests);
    result.base_measurements.emplace();
    for (Contest& contest : contests) {
      result.base_measurements->push_back(std::move(contest.sides[base_side].measurement));
      result.measurements.push_back(std::move(contest.sides[candidate_side].measurement));
    }
    base_.end(*result.base_measurements);
    candidate_.end(result.measurements);
    facilities_.coreml_storage.sweep();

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
  Subject& subject(std::size_t side) { return side == base_side ? base_ : candidate_; }

  // The change may well be in a function that was not run.
  std::vector<std::string> functions_left_out() const {
    const ModelDescription& model = candidate_.model();
    const std::vector<std::string> others = other_functions_of(model, std::nullopt);
    if (request_.function || others.empty() || have_same_content(base_.model(), model)) return {};
    return {fmt::format(
        "Only the function {:?} was compared, and not {}. Name the `function` to compare, with a job or "
        "a benchmark for each that matters.",
        model.default_function.value_or("main"), others)};
  }

  // A suite asks these of its model whether that is recorded or compared.
  void check_own_outputs(PairSide& candidate) {
    if (accuracy_) accuracy_->add_to(candidate.measurement, candidate.request);
    if (request_.save_outputs)
      candidate.measurement.outputs = launch_saving_outputs(launches_, candidate.request, LaunchKind::outputs,
                                                            candidate.measurement, {}, facilities_)
                                          .outputs;
  }

  bool compares_outputs() const {
    return request_.accuracy || (summary_.same_model && base_.engine().name != candidate_.engine().name);
  }

  // Both measurements end with the same status, and an error says whose it was.
  void hold(Contest& contest, ComputeUnits base_units, ComputeUnits units) {
    Measurement& base = contest.sides[base_side].measurement = base_.begin(base_units);
    Measurement& candidate = contest.sides[candidate_side].measurement = candidate_.begin(units);
    if (!candidate.error) candidate.error = base.error;
    if (candidate.error) {
      note_gap(candidate);
    } else {
      std::optional<std::size_t> preparing;
      attempt(candidate, [&] {
        prepare(contest, preparing);
        launches_.cool_down(candidate);
        contest.evidence = time_pairs(contest.sides, contest.interleave);
        for (PairSide& side : contest.sides) {
          summarise_warm_launches(side.measurement);
          weigh_doubts(side.measurement);
        }
        check_own_outputs(contest.sides[candidate_side]);
        add_setting(summary_, base, candidate);
        if (base_request_.engine_options.realtime || request_.engine_options.realtime)
          add_tail(summary_, base, candidate);
      });
      if (!candidate.error && compares_outputs())
        check_agreement(contest.sides, facilities_.scratch, launches_, summary_);
      for (const std::size_t side : {base_side, candidate_side}) {
        if (contest.staged[side])
          subject(side).collect_tools(*contest.staged[side], contest.sides[side].measurement);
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

  void prepare(Contest& contest, std::optional<std::size_t>& preparing) {
    std::array<LaunchRecord, 2> loads;
    for (const std::size_t side : {base_side, candidate_side}) {
      preparing = side;
      Measurement& measurement = contest.sides[side].measurement;
      contest.staged[side] = subject(side).stage(measurement);
      contest.sides[side].request = contest.staged[side]->request;
      loads[side] = subject(side).prime(*contest.staged[side], measurement);
      subject(side).plan(*contest.staged[side], measurement, false);
    }
    preparing.reset();
    contest.interleave = request_.interleave.value_or(true) && both_fit_in_memory(loads);
    if (!contest.interleave) summary_.method = ComparisonMethod::sequential;
  }

  std::vector<MetricEvidence> time_pairs(std::array<PairSide, 2>& sides, bool interleave) {
    const std::vector<double> ratios = timer_.time(sides, request_.pairs.value(), interleave);
    return gather_evidence(sides[base_side].measurement, sides[candidate_side].measurement, ratios);
  }

  std::vector<Comparison> judge_contests(const std::vector<Contest>& contests) {
    std::vector<MetricEvidence> evidence;
    for (const Contest& contest : contests) {
      std::ranges::copy(contest.evidence, std::back_inserter(evidence));
    }
    if (evidence.empty()) return {};
    evidence.push_back(size_evidence(base_.model().size_bytes, candidate_.model().size_bytes,
                                     evidence.front().compute_units));
    std::vector<Comparison> comparisons = judge_evidence(evidence, request_);
    for (const Contest& contest : contests) {
      confirm_regressions(contest, comparisons);
    }
    return comparisons;
  }

  // With pairs of their own, which the measurements do not gain.
  void confirm_regressions(const Contest& contest, std::vector<Comparison>& comparisons) {
    std::vector<Comparison*> suspects;
    for (Comparison& one : comparisons) {
      if (one.compute_units == contest.sides[candidate_side].measurement.compute_units &&
          one.verdict == Verdict::regressed && !is_exact(one.metric))
        suspects.push_back(&one);
    }
    if (suspects.empty()) return;

    std::vector<MetricEvidence> fresh;
    try {
      std::array<PairSide, 2> sides = {PairSide{.request = contest.sides[base_side].request},
                                       PairSide{.request = contest.sides[candidate_side].request}};
      fresh = time_pairs(sides, contest.interleave);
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
  JobRequest base_request_;
  const Facilities& facilities_;
  JobLaunches& launches_;
  Machine machine_;
  Subject base_;
  Subject candidate_;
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

JobOutcome run_compare(const Job& job, const Facilities& facilities, JobLaunches& launches) {
  return Compare(job, facilities, launches).run();
}

}  // namespace aneprof
