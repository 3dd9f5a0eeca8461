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
  // This is the index of the record's commit in the list that was searched.
  int steps_back = 0;
  // This is true if another model also has a record at that commit, which only version 0.1.0 allowed.
  bool has_a_rival = false;
};

// Finds what some branches recorded along a line of commits. It reads each commit's records once.
class BaseFinder {
 public:
  // Branches are in order of preference. A null entry stands for records that name no branch.
  using Branches = std::vector<std::optional<std::string>>;

  // `commits` are newest first.
  BaseFinder(const RecordStore& store, ModelLibrary& models, Branches branches,
             std::vector<std::string> commits)
      : store_(store), models_(models), branches_(std::move(branches)), commits_(std::move(commits)) {}

  // Returns the benchmark's record at the first commit that has one, searching from `first_step`.
  std::optional<FoundRecord> nearest(const std::string& project, const std::string& benchmark,
                                     int first_step = 0);
  // Returns the nearest run for which `is_wanted` is true.
  std::optional<RecordedRun> nearest_run(const std::string& project,
                                         const std::function<bool(const RecordedRun&)>& is_wanted);
  // Returns the commit's index in the list, or the list's size if the commit is absent.
  int steps_back_to(const std::string& commit) const;

  bool has_content_of(const Record& record, const Digest& model);
  // Returns the record's model, or another conversion of it, whose files are stored and undamaged.
  std::optional<Digest> usable_model_of(const Record& record);

  // Says why a benchmark has no record, and how to make one.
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
