#include "server/jobs/admission/base_finder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/text/suggestion.hpp"
#include "core/values/commit_hash.hpp"

namespace aneprof {

const std::vector<Record>& BaseFinder::records_at(const std::string& project, int step) {
  const std::pair key(project, step);
  if (const auto known = records_.find(key); known != records_.end()) return known->second;
  std::vector<Record> records = store_.records_at(project, commits_.at(step));
  const auto preference = [&](const Record& record) {
    return std::ranges::find(branches_, record.branch) - branches_.begin();
  };
  std::erase_if(records, [&](const Record& record) { return preference(record) == std::ssize(branches_); });
  std::ranges::stable_sort(records, {}, preference);
  return records_[key] = std::move(records);
}

std::optional<FoundRecord> BaseFinder::nearest(const std::string& project, const std::string& benchmark,
                                               int first_step) {
  for (int step = first_step; step < std::ssize(commits_); ++step) {
    const std::vector<Record>& records = records_at(project, step);
    const auto first = std::ranges::find(records, benchmark, &Record::benchmark);
    if (first == records.end()) continue;
    const auto is_a_rival = [&](const Record& other) {
      return other.benchmark == benchmark && other.branch == first->branch && other.content != first->content;
    };
    return FoundRecord{
        .record = *first, .steps_back = step, .has_a_rival = std::any_of(first, records.end(), is_a_rival)};
  }
  return std::nullopt;
}

std::optional<RecordedRun> BaseFinder::nearest_run(const std::string& project,
                                                   const std::function<bool(const RecordedRun&)>& is_wanted) {
  std::set<std::string> seen;
  for (int step = 0; step < std::ssize(commits_); ++step) {
    for (const Record& record : records_at(project, step)) {
      if (!record.batch || !seen.insert(*record.batch).second) continue;
      if (RecordedRun run = store_.run_of(*record.batch); is_wanted(run)) return run;
    }
  }
  return std::nullopt;
}

int BaseFinder::steps_back_to(const std::string& commit) const {
  const auto place =
      std::ranges::find_if(commits_, [&](const std::string& one) { return is_same_commit(one, commit); });
  return static_cast<int>(place - commits_.begin());
}

// Getting a model that an earlier version stored also gives it a content id.
std::optional<ModelDescription> BaseFinder::stored_model(const Digest& id) try {
  return models_.get(id);
} catch (const Error& error) {
  if (is_the_daemons_trouble(error)) throw;
  return std::nullopt;
}

bool BaseFinder::has_content_of(const Record& record, const Digest& model) {
  if (record.model.id == model) return true;
  const ModelDescription candidate = models_.get(model);
  const std::optional<ModelDescription> recorded = stored_model(record.model.id);
  return recorded ? have_same_content(*recorded, candidate) : candidate.content_id == record.content;
}

std::optional<Digest> BaseFinder::usable_model_of(const Record& record) {
  std::vector<Digest> ids = store_.stored_models_with(record.content);
  ids.insert(ids.begin(), record.model.id);
  for (const Digest& id : ids) {
    try {
      models_.require_files_of(models_.get(id));
      return id;
    } catch (const Error& error) {
      if (is_the_daemons_trouble(error)) throw;
    }
  }
  return std::nullopt;
}

std::string BaseFinder::branch_text() const {
  return !branches_.empty() && branches_.front() ? fmt::format("{:?}", *branches_.front())
                                                 : "the target branch";
}

std::string BaseFinder::explain_absence(const std::string& project, const std::string& benchmark) {
  if (!everything_) everything_ = store_.recorded_benchmarks();
  std::set<std::string> projects;
  std::set<std::string> branches;
  std::set<std::string> benchmarks;
  for (const RecordedBenchmark& one : *everything_) {
    projects.insert(one.project);
    if (one.project != project) continue;
    if (one.branch) branches.insert(*one.branch);
    if (std::ranges::count(branches_, one.branch) > 0) benchmarks.insert(one.benchmark);
  }
  const std::string remedy = fmt::format("Run the suite on {} at {}, or at a commit shortly before it.",
                                         branch_text(), commit_text(commits_.at(0)));
  if (projects.empty())
    return "This daemon has recorded nothing. Check that it is the one that the target branch uses. " +
           remedy;
  if (!projects.contains(project)) {
    return fmt::format("Nothing is recorded for the project {:?}. {} If that name is right: {}", project,
                       suggest(project, {projects.begin(), projects.end()}), remedy);
  }
  if (benchmarks.empty()) {
    return fmt::format(
        "The branch {} has recorded nothing for the project {:?}{}. {} Only the main branch records "
        "without --record.",
        branch_text(), project,
        branches.empty() ? "" : fmt::format(", unlike {:?}", fmt::join(branches, ", ")), remedy);
  }
  if (!benchmarks.contains(benchmark)) {
    const std::string hint = suggest(benchmark, {benchmarks.begin(), benchmarks.end()});
    return fmt::format("The branch {} has never recorded a benchmark of this name. {}{}", branch_text(),
                       hint.starts_with("Did") ? hint + ' ' : "", remedy);
  }
  return fmt::format(
      "It has no record at {}{}. {}", commit_text(commits_.at(0)),
      commits_.size() > 1 ? fmt::format(" or the {} commits before it", commits_.size() - 1) : "", remedy);
}

}  // namespace aneprof
