#include "server/queue/batch_admission.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/values/commit_hash.hpp"
#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/benchmark_names.hpp"
#include "server/jobs/job_kinds.hpp"
#include "server/queue/base_comparison.hpp"
#include "server/queue/departed_benchmarks.hpp"

namespace aneprof {
namespace {

std::string name_in(const ModelReference& model) {
  return model.name.value_or(model.path.value_or(model.id.value_or(Digest()).text()));
}

// Fills the fields that the job leaves unset from the batch.
JobRequest with_batch_settings(JobRequest job, const BatchRequest& batch) {
  job.context = overlaid(batch.context, job.context);
  if (batch.submitter) job.submitter = batch.submitter;
  if (!job.priority) job.priority = batch.priority;
  if (!job.supersede) job.supersede = batch.supersede;
  if (!job.replace) job.replace = batch.replace;
  if (!job.accept) job.accept = batch.accept;
  if (!job.accepted_by) job.accepted_by = batch.accepted_by;
  return job;
}

void add_sentence(BatchEntry& entry, const std::string& sentence) {
  entry.detail = entry.detail ? *entry.detail + ' ' + sentence : sentence;
}

// Returns a sentence for the report about each accept that it drops.
std::vector<std::string> drop_lapsed_accepts(JobRequest& job, const ListedBenchmark& listed) {
  std::vector<std::string> sentences;
  for (const std::string& gate : listed.lapsed_accepts.value_or(std::vector<std::string>())) {
    if (!job.accept || !job.accepted_by || !job.accepted_by->contains(gate)) continue;
    sentences.push_back(
        fmt::format("Commit {} accepts `{}`, but the model has changed since, or a file that it may be built "
                    "from has. A later commit must accept it again.",
                    commit_text(job.accepted_by->at(gate)), gate));
    std::erase(*job.accept, gate);
    job.accepted_by->erase(gate);
  }
  if (job.accept && job.accept->empty()) job.accept.reset();
  if (job.accepted_by && job.accepted_by->empty()) job.accepted_by.reset();
  return sentences;
}

class BatchAdmission {
 public:
  BatchAdmission(const BatchRequest& request, const AdmissionContext& admission)
      : request_(request),
        admission_(admission),
        bases_(admission.bases.along(
            request.base_commits, request.base_branches ? BaseFinder::Branches(request.base_branches->begin(),
                                                                               request.base_branches->end())
                                                        : BaseFinder::Branches())),
        batch_{.plan = {.id = new_uuid(), .created_at = Timestamp::now(), .context = request.context}} {
    for (const JobRequest& job : request.jobs) {
      engines_[benchmark_of(overlaid(request.context, job.context), name_in(job.model))].insert(
          job.engine.value_or(""));
    }
    if (is_on_a_branch()) batch_.plan.merge_base = request.base_commits.front();
    if (is_on_a_branch() && request.suite)
      departed_ = find_departed(*request.suite, project_of(request.context), bases_);
    if (!is_on_a_branch() && request.suite && request.suite->ancestors.size() > 1) {
      const std::vector<std::string>& ancestors = request.suite->ancestors;
      BaseFinder earlier =
          admission.bases.along({ancestors.begin() + 1, ancestors.end()}, {request.context.branch});
      departed_ = find_unbuilt(*request.suite, project_of(request.context), earlier);
    }
  }

  NewBatch admit_all() && {
    std::vector<BatchEntry>& entries = batch_.plan.entries;
    for (const JobRequest& wanted : request_.jobs) {
      BatchEntry& entry = entries.emplace_back();
      if (std::optional<NewJob> job = admit_entry(with_batch_settings(wanted, request_), entry)) {
        entry.job = job->id;
        batch_.jobs.push_back(std::move(*job));
      }
    }
    for (const MissingBenchmark& missing : request_.missing) {
      entries.push_back(
          {.benchmark = missing.benchmark, .action = EntryAction::refused, .detail = missing.detail});
    }
    for (const DepartedBenchmark& departed : departed_) {
      if (!departed.concerns_this_run) continue;
      accept_gates(entries.emplace_back(entry_of(departed)).gates, request_.accept, request_.accepted_by);
    }

    const auto comparisons =
        static_cast<int>(std::ranges::count(entries, EntryAction::compared, &BatchEntry::action));
    for (NewJob& job : batch_.jobs) {
      if (job.request.kind == JobKind::compare && !job.request.family_size)
        job.request.family_size = comparisons;
    }
    return std::move(batch_);
  }

 private:
  bool is_on_a_branch() const { return !request_.base_commits.empty(); }

  // Without a suite nothing is known of a benchmark, and so nothing excuses a missing base.
  ListedBenchmark listing_of(const std::string& benchmark) const {
    if (!request_.suite) return {};
    const auto listed = std::ranges::find(request_.suite->benchmarks, benchmark, &ListedBenchmark::name);
    return listed == request_.suite->benchmarks.end() ? ListedBenchmark{.name = benchmark} : *listed;
  }

  // Returns null for an entry that needs no job or is refused.
  std::optional<NewJob> admit_entry(JobRequest wanted, BatchEntry& entry) try {
    entry.benchmark = benchmark_of(wanted.context, name_in(wanted.model));
    if (wanted.on) entry.chip = wanted.on->chip;
    if (engines_.at(entry.benchmark).size() > 1) entry.engine = wanted.engine;
    const ListedBenchmark listed = listing_of(entry.benchmark);
    const std::vector<std::string> lapses = drop_lapsed_accepts(wanted, listed);
    if (request_.suite) {
      wanted.context.benchmark =
          benchmark_for_suite(admission_.owners, wanted.context, *request_.suite, listed,
                              is_on_a_branch() ? Claim::look_only : Claim::keep);
    }
    const bool serves_both = wanted.kind == JobKind::profile && (request_.suite || is_on_a_branch());
    NewJob job = admit(wanted, admission_, serves_both ? Arrival::in_a_suite : Arrival::in_a_batch);
    entry.benchmark = benchmark_of(job.request.context, job.model.name);
    if (wanted.kind == JobKind::compare) entry.action = EntryAction::compared;
    if (wanted.kind != JobKind::profile) return job;

    std::optional<NewJob> admitted = is_on_a_branch() ? hold_against_base(std::move(job), listed, entry)
                                                      : record(std::move(job), listed, entry);
    accept_gates(entry.gates, wanted.accept, wanted.accepted_by);
    for (const std::string& sentence : lapses) {
      if (entry.action != EntryAction::unchanged) add_sentence(entry, sentence);
    }
    return admitted;
  } catch (const Error& error) {
    if (is_the_daemons_trouble(error)) throw;
    entry.action = EntryAction::refused;
    entry.detail = error.what();
    entry.gates.clear();
    return std::nullopt;
  }

  std::optional<NewJob> hold_against_base(NewJob profile, const ListedBenchmark& listed, BatchEntry& entry) {
    profile.is_trial = true;
    const bool has_gates = !gates_named_by(profile.request).empty();
    const std::string project = project_of(profile.request.context);
    std::optional<FoundRecord> found = bases_.nearest(project, entry.benchmark);
    if (!found) found = record_before_renaming(project, profile.model.id, entry);
    std::optional<NewJob> job = std::move(profile);
    Gate gate;
    if (found) {
      batch_.bases.insert(found->record.model.id);
      job =
          compare_with_record(std::move(*job), *found, request_.compare_unchanged, bases_, admission_, entry);
      gate = gate_of_found_base(*found, listed, entry);
      if (listed.doubt && (listed.uncommitted || entry.action == EntryAction::unchanged))
        add_sentence(entry, *listed.doubt);
    } else {
      gate = gate_of_absent_base(project, listed, entry.benchmark);
      entry.action = EntryAction::no_base;
      entry.detail = gate.detail;
    }
    if (!has_gates && gate.status != GateStatus::passed)
      gate = {.name = base_gate,
              .status = GateStatus::passed,
              .detail = "It has no gates, and so needs no base."};
    entry.gates.push_back(std::move(gate));
    return job;
  }

  // Looks for a departed benchmark with the same model, which means that the benchmark was only renamed.
  std::optional<FoundRecord> record_before_renaming(const std::string& project, const Digest& model,
                                                    BatchEntry& entry) {
    for (DepartedBenchmark& departed : departed_) {
      const std::optional<FoundRecord> found = bases_.nearest(project, departed.name);
      if (!found || departed.is_modified || departed.new_name.value_or(entry.benchmark) != entry.benchmark ||
          !bases_.has_content_of(found->record, model))
        continue;
      departed.new_name = entry.benchmark;
      return found;
    }
    return std::nullopt;
  }

  Gate gate_of_found_base(const FoundRecord& found, const ListedBenchmark& listed,
                          const BatchEntry& entry) const {
    const std::string commit = commit_text(found.record.commit);
    if (entry.action == EntryAction::no_base) return {.name = base_gate, .detail = entry.detail.value()};
    if (listed.uncommitted && entry.action == EntryAction::unchanged)
      return {.name = base_gate, .detail = listed.doubt.value_or("The model is not the commit's.")};
    if (listed.changed_at && bases_.steps_back_to(*listed.changed_at) < found.steps_back) {
      return {.name = base_gate,
              .detail = fmt::format(
                  "Its latest record is from {}, but the target branch changed the model at {}, or a file "
                  "that it may be built from. Run the "
                  "suite there. If the target is another pull request, give --base with the main branch.",
                  commit, commit_text(*listed.changed_at))};
    }
    if (found.has_a_rival && request_.suite && !request_.suite->other_files.empty()) {
      return {.name = base_gate,
              .detail = fmt::format(
                  "Two models of this name were recorded at {}, perhaps by two suite files. Run this "
                  "suite on the target branch again, with --replace.",
                  commit)};
    }
    return {.name = base_gate,
            .status = GateStatus::passed,
            .detail = fmt::format("Its base was recorded at {}.", commit)};
  }

  Gate gate_of_absent_base(const std::string& project, const ListedBenchmark& listed,
                           const std::string& benchmark) {
    const bool is_added = listed.added.value_or(false);
    if (is_added && departed_.empty())
      return {.name = base_gate,
              .status = GateStatus::passed,
              .detail = "The branch added it, so it has no base yet."};
    std::string detail;
    if (!departed_.empty()) {
      detail = fmt::format(
          "It has no base, and {:?} has gone, so it may be that benchmark renamed. To have it compared, give "
          "it its old name again, by its file or by `name` in its table. Or accept the gate `base`.",
          departed_.front().name);
    } else {
      detail = bases_.explain_absence(project, benchmark);
      if (listed.modified)
        detail +=
            " The branch changed a model that the target branch has, so it is not simply new. If that is "
            "intended, accept the gate `base`.";
      else if (request_.suite && !listed.tracked.value_or(false))
        detail +=
            " Git does not track it as a model of its own, and so cannot show whether the branch added it. "
            "If it is new, accept "
            "the gate `base`.";
    }
    return {.name = base_gate, .detail = detail};
  }

  // A suite's model that cannot be recorded becomes a trial, and is compared with the recorded model.
  std::optional<NewJob> record(NewJob profile, const ListedBenchmark& listed, BatchEntry& entry) {
    JobContext& context = profile.request.context;
    if (!context.commit) return profile;
    BaseFinder& records = own_records(context);
    const std::optional<FoundRecord> found = records.nearest(project_of(context), entry.benchmark);
    const bool differs = !found || !records.has_content_of(found->record, profile.model.id);
    std::optional<std::string> obstacle;
    if (differs && !profile.request.replace.value_or(false)) {
      obstacle = listed.doubt;
      if (found && found->steps_back == 0)
        obstacle =
            "Another model is recorded at this commit, and the first record stands. If this one is the "
            "commit's true model, give --replace.";
    }
    // The commit has a newer model in Git, and the disk still has the one that was recorded before.
    if (!differs && listed.uncommitted && listed.changed_at &&
        records.steps_back_to(*listed.changed_at) < found->steps_back)
      obstacle = listed.doubt;
    if (!obstacle) {
      if (differs && found && found->steps_back > 0)
        add_sentence(entry, fmt::format("Its model changed since the previous record, at {}.",
                                        commit_text(found->record.commit)));
      entry.gates.push_back({.name = record_gate,
                             .status = GateStatus::passed,
                             .detail = fmt::format("It is the record of {}.", commit_text(*context.commit))});
      keep_bases_of_open_branches(records, project_of(context), entry.benchmark, profile.model.id);
      return profile;
    }

    entry.gates.push_back({.name = record_gate, .detail = "It was not recorded. " + *obstacle});
    profile.is_trial = true;
    if (!request_.suite) return profile;
    if (context.branch) context.branch = *context.branch + " (candidate)";
    if (!found) return profile;
    return compare_with_record(std::move(profile), *found, true, records, admission_, entry);
  }

  BaseFinder& own_records(const JobContext& context) {
    std::vector<std::string> commits = {context.commit.value()};
    if (request_.suite && !request_.suite->ancestors.empty() &&
        is_same_commit(request_.suite->ancestors.front(), commits.front()))
      commits = request_.suite->ancestors;
    return own_records_
        .try_emplace({context.branch, *context.commit},
                     admission_.bases.along(std::move(commits), {context.branch}))
        .first->second;
  }

  void keep_bases_of_open_branches(BaseFinder& records, const std::string& project,
                                   const std::string& benchmark, const Digest& model) {
    if (!request_.suite) return;
    for (const std::string& commit : request_.suite->fork_points) {
      const int steps_back = records.steps_back_to(commit);
      if (steps_back == 0) {
        batch_.bases.insert(model);
      } else if (const std::optional<FoundRecord> base = records.nearest(project, benchmark, steps_back)) {
        batch_.bases.insert(base->record.model.id);
      }
    }
  }

  const BatchRequest& request_;
  const AdmissionContext& admission_;
  BaseFinder bases_;
  NewBatch batch_;
  std::vector<DepartedBenchmark> departed_;
  // Maps each benchmark to the engines that its jobs name.
  std::map<std::string, std::set<std::string>> engines_;
  // The key is a branch and a commit.
  std::map<std::pair<std::optional<std::string>, std::string>, BaseFinder> own_records_;
};

}  // namespace

NewBatch admit_batch(const BatchRequest& request, const AdmissionContext& admission) {
  if (request.jobs.empty() && request.missing.empty())
    throw Error(ErrorCode::invalid_request, "A batch needs at least one of `jobs`.");
  if (request.base_commits.empty() && request.base_branches)
    throw Error(ErrorCode::invalid_request,
                "`base_branches` needs `base_commits`, or nothing would be compared.");
  if (!request.base_commits.empty() && request.replace == true)
    throw Error(ErrorCode::invalid_request,
                "A batch with `base_commits` records nothing, so it takes no `replace`.");
  return BatchAdmission(request, admission).admit_all();
}

}  // namespace aneprof
