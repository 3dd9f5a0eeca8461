#include "server/queue/batch_admission.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/report/quantities.hpp"

namespace aneprof {
namespace {

bool is_the_daemons_trouble(const Error& error) {
  return error.code() == ErrorCode::shutting_down || error.code() == ErrorCode::disk_full ||
         error.code() == ErrorCode::internal || error.code() == ErrorCode::store_unavailable;
}

class BatchAdmission {
 public:
  BatchAdmission(const BatchRequest& request, const Facilities& facilities, const JobReader& jobs)
      : request_(request), facilities_(facilities), jobs_(jobs) {
    for (const JobRequest& job : request.jobs) {
      engines_[benchmark_of(overlaid(request.context, job.context), name_in(job.model))].insert(
          job.engine.value_or(""));
    }
  }

  // Nothing for an entry that needs no job.
  std::optional<NewJob> admit_entry(JobRequest wanted, BatchEntry& entry) const {
    wanted.context = overlaid(request_.context, wanted.context);
    if (request_.submitter) wanted.submitter = request_.submitter;
    if (!wanted.priority) wanted.priority = request_.priority;
    if (!wanted.supersede) wanted.supersede = request_.supersede;
    entry.benchmark = benchmark_of(wanted.context, name_in(wanted.model));
    if (wanted.on) entry.chip = wanted.on->chip;
    if (engines_.at(entry.benchmark).size() > 1) entry.engine = wanted.engine;
    try {
      NewJob job = admit(wanted, facilities_, jobs_);
      entry.benchmark = benchmark_of(wanted.context, job.model.name);
      if (wanted.kind == JobKind::compare) entry.action = EntryAction::compared;
      if (wanted.kind != JobKind::profile || request_.base_commits.empty()) return job;
      return hold_against_base(std::move(job), entry);
    } catch (const Error& error) {
      if (is_the_daemons_trouble(error)) throw;
      entry.action = EntryAction::refused;
      entry.detail = error.what();
      return std::nullopt;
    }
  }

 private:
  static std::string name_in(const ModelReference& model) {
    return model.name.value_or(model.path.value_or(model.id.value_or(Digest()).text()));
  }

  std::optional<ModelIdentity> find_base(const std::string& project, BatchEntry& entry) const {
    for (int steps = 0; steps < std::ssize(request_.base_commits); ++steps) {
      const std::string& commit = request_.base_commits[steps];
      std::optional<ModelIdentity> base = jobs_.model_at(project, entry.benchmark, commit);
      if (!base) continue;
      entry.base_commit = commit;
      entry.commits_before_merge_base = steps;
      base->name += '@' + commit_text(commit);
      return base;
    }
    return std::nullopt;
  }

  std::optional<NewJob> hold_against_base(NewJob profile, BatchEntry& entry) const {
    const std::optional<ModelIdentity> base = find_base(project_of(profile.request.context), entry);
    entry.action = EntryAction::no_base;
    if (!base) return profile;
    if (base->id == profile.model.id && !request_.compare_unchanged) {
      entry.action = EntryAction::unchanged;
      return std::nullopt;
    }
    JobRequest comparison = profile.request;
    comparison.kind = JobKind::compare;
    comparison.model = {.id = profile.model.id, .name = profile.model.name};
    comparison.base = BaseReference{.id = base->id, .name = base->name};
    comparison.cold.reset();
    try {
      NewJob job = admit(comparison, facilities_, jobs_);
      entry.action = EntryAction::compared;
      return job;
    } catch (const Error& error) {
      // As when the branch renames an input.
      if (is_the_daemons_trouble(error)) throw;
      entry.detail = error.what();
      return profile;
    }
  }

  const BatchRequest& request_;
  const Facilities& facilities_;
  const JobReader& jobs_;
  // By benchmark.
  std::map<std::string, std::set<std::string>> engines_;
};

}  // namespace

NewBatch admit_batch(const BatchRequest& request, const Facilities& facilities, const JobReader& jobs) {
  if (request.jobs.empty() && request.missing.empty())
    throw Error(ErrorCode::invalid_request, "A batch needs at least one of `jobs`.");
  NewBatch batch{.plan = {.id = new_uuid(), .created_at = Timestamp::now(), .context = request.context}};
  if (!request.base_commits.empty()) batch.plan.merge_base = request.base_commits.front();
  const BatchAdmission admission(request, facilities, jobs);
  for (const JobRequest& wanted : request.jobs) {
    BatchEntry& entry = batch.plan.entries.emplace_back();
    if (std::optional<NewJob> job = admission.admit_entry(wanted, entry)) {
      entry.job = job->id;
      batch.jobs.push_back(std::move(*job));
    }
  }
  for (const MissingBenchmark& missing : request.missing) {
    batch.plan.entries.push_back(
        {.benchmark = missing.benchmark, .action = EntryAction::refused, .detail = missing.detail});
  }
  const auto comparisons =
      static_cast<int>(std::ranges::count(batch.plan.entries, EntryAction::compared, &BatchEntry::action));
  for (NewJob& job : batch.jobs) {
    if (job.request.kind == JobKind::compare && !job.request.family_size)
      job.request.family_size = comparisons;
  }
  return batch;
}

}  // namespace aneprof
