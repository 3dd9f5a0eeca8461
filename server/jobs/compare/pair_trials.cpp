#include "server/jobs/compare/pair_trials.hpp"

#include <algorithm>

#include "core/system/stopwatch.hpp"

namespace aneprof {
namespace {

constexpr double usual_budget_s = 60;

}  // namespace

// Extra pairs, and as many again to confirm them, leave half of the job's time for everything else.
PairTrials::PairTrials(const JobRequest& request, int trials, int tests)
    : request_(request),
      tests_(tests),
      budget_s_(std::min(request.pairs_budget_s.value_or(usual_budget_s),
                         request.timeout_s.value() / (4 * trials))) {}

void PairTrials::run(std::array<PairSide, 2>& sides, MakeSampler make_sampler) {
  Trial trial{.make_sampler = std::move(make_sampler)};
  for (const std::size_t side : {base_side, candidate_side}) {
    trial.fresh_sides.at(side) = {.request = sides.at(side).request,
                                  .measurement = {.compute_units = sides.at(side).measurement.compute_units}};
  }
  const Sampler sample = trial.make_sampler(sides);
  const Stopwatch elapsed;
  trial.evidence =
      measure_until_clear([&](int pairs) { return sample(trial.pairs = pairs); }, request_, tests_,
                          [&](int pairs) { return elapsed.seconds() * pairs / trial.pairs <= budget_s_; });
  trials_.push_back(std::move(trial));
}

std::vector<Comparison> PairTrials::judge(
    const std::function<std::vector<MetricEvidence>(ComputeUnits)>& of_the_whole_model,
    std::vector<std::string>& warnings) {
  std::vector<MetricEvidence> evidence;
  for (const Trial& trial : trials_) {
    std::ranges::copy(trial.evidence, std::back_inserter(evidence));
  }
  if (evidence.empty()) return {};
  std::ranges::copy(of_the_whole_model(evidence.front().compute_units), std::back_inserter(evidence));
  std::vector<Comparison> comparisons = judge_evidence(evidence, request_);

  for (std::size_t first = 0; Trial& trial : trials_) {
    std::vector<Comparison*> regressions;
    for (Comparison& one : std::span(comparisons).subspan(first, trial.evidence.size())) {
      if (one.verdict == Verdict::regressed && !is_exact(one.metric)) regressions.push_back(&one);
    }
    first += trial.evidence.size();
    if (regressions.empty()) continue;
    try {
      confirm_with_fresh_pairs(regressions, trial.make_sampler(trial.fresh_sides), request_,
                               std::max(trial.pairs, usual_pairs));
    } catch (const LaunchError& error) {
      warnings.push_back("A regression could not be measured again. " + error.detail_with_stderr());
      for (Comparison* regression : regressions) {
        regression->verdict = Verdict::inconclusive;
        regression->confirmation.reset();
      }
    }
  }
  return comparisons;
}

}  // namespace aneprof
