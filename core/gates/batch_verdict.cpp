#include "core/gates/batch_verdict.hpp"

#include <algorithm>
#include <set>

#include "core/gates/budget_gates.hpp"
#include "core/gates/job_gates.hpp"
#include "core/gates/variants.hpp"

namespace aneprof {
namespace {

bool has_no_gates(const Job* job) {
  return job != nullptr && job->request.gates && job->request.gates->empty();
}

// An unchecked benchmark may hide a regression, so it votes inconclusive. Benchmarks without gates abstain.
std::optional<Verdict> vote_of(const BatchEntry& entry, const Job* job) {
  if (worst_status(entry.gates) == GateStatus::failed) return Verdict::regressed;
  if (has_no_gates(job)) return std::nullopt;
  if (job != nullptr && job->state != JobState::succeeded) return Verdict::inconclusive;
  const std::optional<Verdict> compared = job != nullptr && job->result && job->result->comparison
                                              ? std::optional(job->result->comparison->verdict)
                                              : std::nullopt;
  if (compared != Verdict::regressed && worst_status(entry.gates) != GateStatus::passed)
    return Verdict::inconclusive;
  // A comparison that gates no metric has no verdict of its own to give.
  const bool gates_no_metric =
      compared && std::ranges::none_of(job->result.value().comparisons.value(), &Comparison::gated);
  return entry.action == EntryAction::unchanged || gates_no_metric ? Verdict::unchanged : compared;
}

// Says why the job measured less than was asked, if it did. A comparison reports its gaps in its own gates.
std::optional<std::string> shortfall_of(const Job& job) {
  if (!has_ended(job.state)) return fmt::format("Its job is still {}.", name_of(job.state));
  if (job.error) return job.error->detail;
  if (job.kind != JobKind::profile || !job.result) return std::nullopt;
  for (const Measurement& measurement : job.result->measurements) {
    const bool was_asked_for = job.request.compute_units || measurement.status == MeasurementStatus::failed;
    if (measurement.error && was_asked_for)
      return fmt::format("{} was not measured. {}", name_of(measurement.compute_units),
                         measurement.error->detail);
  }
  return gap_at_the_upper_bound(*job.result);
}

// This may be called again as the job progresses, so it first drops the gates that an earlier call added.
void settle_entry(BatchEntry& entry, const Job* job, bool is_of_a_real_batch) {
  std::vector<Gate> own = job != nullptr ? gates_of(*job) : std::vector<Gate>();
  std::optional<std::string> shortfall =
      job != nullptr && is_of_a_real_batch ? shortfall_of(*job) : std::nullopt;
  if (entry.action == EntryAction::refused) shortfall = entry.detail.value_or("It was refused.");
  if (shortfall) own.push_back({.name = measured_gate, .detail = *shortfall});
  std::erase_if(entry.gates, [&](const Gate& gate) {
    return gate.name == measured_gate || std::ranges::count(own, gate.name, &Gate::name) > 0;
  });
  // A stored batch may have no gates, in which case nothing says why a base was missing.
  if (entry.action == EntryAction::no_base && std::ranges::count(entry.gates, base_gate, &Gate::name) == 0)
    own.push_back({.name = base_gate, .detail = "It had no base."});
  std::ranges::move(own, std::back_inserter(entry.gates));
  sort_worst_first(entry.gates);
}

// Returns one gate for each name. Its detail describes the first benchmark that has the gate's worst status.
std::vector<Gate> merged_gates(const std::vector<BatchEntry>& entries) {
  std::vector<Gate> all;
  for (const BatchEntry& entry : entries) {
    for (Gate gate : entry.gates) {
      gate.detail = fmt::format("{}: {}", title_of(entry), gate.detail);
      all.push_back(std::move(gate));
    }
  }
  sort_worst_first(all);
  std::vector<Gate> merged;
  for (const Gate& gate : all) {
    if (std::ranges::count(merged, gate.name, &Gate::name) > 0) continue;
    const auto others = std::ranges::count_if(all, [&](const Gate& other) {
      return &other != &gate && other.name == gate.name && other.status == gate.status &&
             other.accepted_by == gate.accepted_by;
    });
    merged.push_back(gate);
    if (others > 0)
      merged.back().detail +=
          fmt::format(" This gate has the same status for {} more model{}.", others, others == 1 ? "" : "s");
  }
  return merged;
}

}  // namespace

Batch batch_of(std::vector<Job> jobs) {
  Batch batch{.jobs = std::move(jobs)};
  for (const Job& job : batch.jobs) {
    batch.entries.push_back(
        {.benchmark = benchmark_of(job.request.context, job.model.name),
         .action = job.kind == JobKind::compare ? EntryAction::compared : EntryAction::submitted,
         .job = job.id,
         .chip = job.request.on.value_or(MachineChoice()).chip});
  }
  settle(batch);
  return batch;
}

void settle(Batch& batch) {
  std::size_t next = 0;
  for (BatchEntry& entry : batch.entries) {
    settle_entry(entry, entry.job ? &batch.jobs.at(next++) : nullptr, !batch.id.empty());
  }
  batch.gates = merged_gates(batch.entries);
  if (!std::ranges::all_of(batch.jobs, has_ended, &Job::state)) {
    const bool waits =
        std::ranges::count(batch.jobs, JobState::queued, &Job::state) == std::ssize(batch.jobs);
    batch.state = waits ? BatchState::queued : BatchState::running;
    return;
  }
  batch.state = BatchState::finished;
  batch.passed = worst_status(batch.gates) == GateStatus::passed;
  batch.variants = variants_of(batch);
  if (!batch.merge_base && std::ranges::count(batch.jobs, JobKind::compare, &Job::kind) == 0) return;
  std::set<Verdict> votes;
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    if (const std::optional<Verdict> vote = vote_of(entry, job)) votes.insert(*vote);
  }
  for (const Verdict verdict : worst_verdict_first) {
    if (!batch.verdict && votes.contains(verdict)) batch.verdict = verdict;
  }
}

}  // namespace aneprof
