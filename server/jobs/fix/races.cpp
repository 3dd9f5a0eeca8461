#include "server/jobs/fix/races.hpp"

#include <algorithm>

#include "core/documents/rewrite.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/compare/compare_procedure.hpp"
#include "server/jobs/fix/fix_cases.hpp"
#include "server/jobs/fix/rewriting.hpp"

namespace aneprof {
namespace {

bool is_only_for_speed(const RewriteOutcome& outcome, const ModelCheck& before) {
  const Rewrite& rewrite = rewrite_named(outcome.name);
  const bool cures_a_fault = std::ranges::any_of(before.findings, [&](const CheckFinding& finding) {
    return finding.kind != FindingKind::ane && std::ranges::count(outcome.cured, finding.code) > 0;
  });
  const bool is_for_speed = rewrite.group == RewriteGroup::placement || rewrite.name == "per_channel_weights";
  return was_kept(outcome) && is_for_speed && !cures_a_fault;
}

std::optional<std::string> obstacle_to_racing(const Fix& fix, const ModelDescription& original,
                                              const JobRun& run) {
  if (!can_measure_fallback(run.machine, original)) return "This machine has no Neural Engine.";
  if (const std::optional<Chip> own = chip_of(run.machine); own && *own != fix.before.chip)
    return "The fix is for another chip than this machine's.";
  return std::nullopt;
}

class Races {
 public:
  Races(const Job& job, const ModelDescription& original, const JobRun& run)
      : job_(job),
        request_(request_of_case(job.request, fix_cases_of(original, job.request).front())),
        run_(run) {
    request_.compute_units =
        request_.compute_units.value_or(std::vector{ComputeUnits::cpu_and_neural_engine});
  }

  std::string command_for(const ModelIdentity& base, const ModelIdentity& candidate) const {
    ReproducingCommand command(JobKind::compare);
    command.add(base.id.text());
    command.add(candidate.id.text());
    command.set("--compute-units", request_.compute_units);
    command.set("--function", request_.function);
    command.add_inputs("--", request_.shapes, {});
    return command.text();
  }

  // Throws if either model cannot be timed.
  const Race& race(const ModelIdentity& base, const ModelIdentity& candidate) {
    const std::pair key(base.id, candidate.id);
    if (!known_.contains(key)) known_[key] = time(base, candidate);
    return known_.at(key);
  }

 private:
  Race time(const ModelIdentity& base, const ModelIdentity& candidate) const {
    Job compare{.id = job_.id, .kind = JobKind::compare, .model = candidate, .request = request_};
    JobRequest& request = compare.request;
    const EngineInfo& engine =
        *std::ranges::find(run_.machine.engines, coreml_engine_name, &EngineInfo::name);
    request.kind = JobKind::compare;
    request.base = BaseReference{.id = base.id, .name = base.name};
    request.engine = engine.name;
    request.engine_options = {};
    request.gates = std::vector{name_of(Metric::predict_ms)};
    request.warmup_s = request.warmup_s.value_or(run_.engines.of(engine.name).default_warmup_s(engine));
    request.cold = false;
    request.min_snr_db.reset();
    request.dataset.reset();
    const JobOutcome outcome = compare_settings(compare, compare_plan_of(request, run_), run_);
    if (outcome.error) throw Error(*outcome.error);
    const JobResult& result = outcome.result.value();
    const std::vector<Comparison>& comparisons = result.comparisons.value();
    return {.predict = *std::ranges::find(comparisons, Metric::predict_ms, &Comparison::metric),
            .test_double = result.comparison.value().test_double};
  }

  const Job& job_;
  JobRequest request_;
  const JobRun& run_;
  std::map<std::pair<Digest, Digest>, Race> known_;
};

RewriteOutcome& outcome_named(Fix& fix, const RewriteOutcome& like) {
  const auto found = std::ranges::find(fix.rewrites, like.name, &RewriteOutcome::name);
  return found == fix.rewrites.end() ? fix.rewrites.emplace_back(like) : *found;
}

// Each rewrite races the fix that is made without it, since what one gains depends on the others.
void drop_the_losers(Fix& fix, Races& races, const Job& job, const ModelDescription& original,
                     const JobRun& run) {
  JobRequest request = job.request;
  std::vector<RewriteOutcome> raced;
  for (RewriteOutcome outcome : std::vector(fix.rewrites)) {
    if (!is_only_for_speed(outcome_named(fix, outcome), fix.before)) continue;
    JobRequest skipping = request;
    (skipping.skip ? *skipping.skip : skipping.skip.emplace()).push_back(outcome.name);
    Fix without = rewrite_model(original, skipping, run);
    const std::optional<std::string> error =
        try_optional_step([&] { outcome.race = races.race(without.after.model, fix.after.model); });
    if (error) outcome.reason += " It could not be raced. " + *error;
    if (outcome.race && outcome.race->predict.verdict == Verdict::regressed) {
      outcome.status = RewriteStatus::dropped;
      outcome.reason = "The model is quicker without it on this machine.";
      outcome.cured.clear();
      outcome.limits.clear();
      request = std::move(skipping);
      fix = std::move(without);
    }
    raced.push_back(std::move(outcome));
  }
  for (const RewriteOutcome& outcome : raced) {
    RewriteOutcome& current = outcome_named(fix, outcome);
    if (was_kept(current) == was_kept(outcome)) current = outcome;
    if (was_kept(outcome)) continue;
    for (CheckFinding& finding : fix.after.findings) {
      if (finding.rewrites && std::erase(*finding.rewrites, outcome.name) > 0 && finding.rewrites->empty())
        finding.rewrites.reset();
    }
  }
}

}  // namespace

Fix race_rewrites(const Job& job, const ModelDescription& original, Fix fix, const JobRun& run) {
  if (fix.models.empty()) return fix;
  Races races(job, original, run);
  std::optional<std::string> obstacle = obstacle_to_racing(fix, original, run);
  if (!obstacle) drop_the_losers(fix, races, job, original, run);
  if (fix.models.empty()) return fix;
  if (std::ranges::any_of(fix.before.findings, stops_loading)) {
    fix.speed_unknown = "The original will not load, so there is nothing to race.";
    return fix;
  }
  if (fix.models.size() > 1)
    fix.notes.emplace_back("A comparison leaves out the time of the part that was cut off.");
  if (!obstacle)
    obstacle = try_optional_step([&] { fix.race = races.race(fix.before.model, fix.after.model); });
  if (obstacle) {
    fix.speed_unknown = *obstacle;
    fix.race_command = races.command_for(fix.before.model, fix.after.model);
  }
  return fix;
}

}  // namespace aneprof
