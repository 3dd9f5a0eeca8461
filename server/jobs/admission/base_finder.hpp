#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/models/model_library.hpp"
#include "server/store/jobs/record_store.hpp"

namespace aneprof {

struct FoundRecord {
  Record record;
  // Its commit's place in the list that was searched.
  int steps_back = 0;
  // Whether another model has a record there too, as only version 0.1.0 allowed.
  bool has_a_rival = false;
};

// Finds what some branches recorded along a line of commits. It reads each commit's records once.
class BaseFinder {
 public:
  // In order of preference. Nothing stands for records that name no branch.
  using Branches = std::vector<std::optional<std::string>>;

  // `commits` are newest first.
  BaseFinder(const RecordStore& store, ModelLibrary& models, Branches branches,
             std::vector<std::string> commits)
      : store_(store), models_(models), branches_(std::move(branches)), commits_(std::move(commits)) {}

  // The record at the first commit that has one, from `first_step` on.
  std::optional<FoundRecord> nearest(const std::string& project, const std::string& benchmark,
                                     int first_step = 0);
  // The nearest run that `is_wanted`.
  std::optional<RecordedRun> nearest_run(const std::string& project,
                                         const std::function<bool(const RecordedRun&)>& is_wanted);
  // The size of the list if the commit is not in it.
  int steps_back_to(const std::string& commit) const;

  bool has_content_of(const Record& record, const Digest& model);
  // The record's model, or another conversion of it, whose files are stored and sound.
  std::optional<Digest> usable_model_of(const Record& record);

  // Says why a benchmark has no record, and what would give it one.
  std::string explain_absence(const std::string& project, const std::string& benchmark);

 private:
  const std::vector<Record>& records_at(const std::string& project, int step);
  std::optional<ModelDescription> stored_model(const Digest& id);
  std::string branch_text() const;

  const RecordStore& store_;
  ModelLibrary& models_;
  Branches branches_;
  std::vector<std::string> commits_;
  std::map<std::pair<std::string, int>, std::vector<Record>> records_;
  std::optional<std::vector<RecordedBenchmark>> everything_;
};

// Makes a BaseFinder for each search.
class BaseFinders {
 public:
  BaseFinders(const RecordStore& store, ModelLibrary& models, const std::vector<std::string>& main_branches)
      : store_(store), models_(models), usual_branches_(main_branches.begin(), main_branches.end()) {
    usual_branches_.emplace_back();
  }

  // With no branches, it searches the daemon's main branches, and then the records that name no branch.
  BaseFinder along(std::vector<std::string> commits, const BaseFinder::Branches& branches) const {
    return {store_, models_, branches.empty() ? usual_branches_ : branches, std::move(commits)};
  }

 private:
  const RecordStore& store_;
  ModelLibrary& models_;
  BaseFinder::Branches usual_branches_;
};

}  // namespace aneprof
