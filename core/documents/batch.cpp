#include "core/documents/batch.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace aneprof {
namespace {

// A benchmark that could not be measured may be the very regression. One without gates has no say.
std::optional<Verdict> vote_of(const BatchEntry& entry, const Job* job) {
  if (entry.action == EntryAction::unchanged) return Verdict::unchanged;
  if (job == nullptr) return Verdict::inconclusive;
  if (job->request.gates && job->request.gates->empty()) return std::nullopt;
  if (job->result && job->result->comparison) return job->result->comparison->verdict;
  if (job->state != JobState::succeeded) return Verdict::inconclusive;
  return std::nullopt;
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
  if (!std::ranges::all_of(batch.jobs, has_ended, &Job::state)) {
    const bool waits =
        std::ranges::count(batch.jobs, JobState::queued, &Job::state) == std::ssize(batch.jobs);
    batch.state = waits ? BatchState::queued : BatchState::running;
    return;
  }
  batch.state = BatchState::finished;
  if (!batch.merge_base && std::ranges::count(batch.jobs, JobKind::compare, &Job::kind) == 0) return;
  std::set<Verdict> votes;
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    if (const std::optional<Verdict> vote = vote_of(entry, job)) votes.insert(*vote);
  }
  for (const Verdict verdict : worst_verdict_first) {
    if (!batch.verdict && votes.contains(verdict)) batch.verdict = verdict;
  }
}

bool has_failed(const Job& job) {
  if (job.state != JobState::succeeded) return has_ended(job.state);
  return job.kind == JobKind::compare &&
         std::ranges::count(job.result.value().measurements, MeasurementStatus::failed,
                            &Measurement::status) > 0;
}

bool fails_its_gate(const Job& job) {
  if (job.state != JobState::succeeded || !job.result) return false;
  if (job.result->comparison) return job.result->comparison->verdict == Verdict::regressed;
  // A setting that could not be checked does not pass.
  return job.request.min_snr_db &&
         std::ranges::any_of(job.result->measurements, [](const Measurement& measurement) {
           return measurement.status != MeasurementStatus::skipped &&
                  !(measurement.accuracy && measurement.accuracy->passed == true);
         });
}

std::vector<EntryWithJob> entries_with_jobs(const Batch& batch) {
  std::vector<EntryWithJob> pairs;
  pairs.reserve(batch.entries.size());
  std::size_t next = 0;
  for (const BatchEntry& entry : batch.entries) {
    pairs.push_back({.entry = entry, .job = entry.job ? &batch.jobs.at(next++) : nullptr});
  }
  return pairs;
}

std::string title_of(const BatchEntry& entry) {
  return entry.benchmark + (entry.engine ? " with " + *entry.engine : "") +
         (entry.chip ? " on " + *entry.chip : "");
}

}  // namespace aneprof
