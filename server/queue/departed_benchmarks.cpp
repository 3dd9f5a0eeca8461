#include "server/queue/departed_benchmarks.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace aneprof {
namespace {

// A run that version 0.1.0 stored does not name its suite, or the table that listed each benchmark.
std::vector<ListedBenchmark> benchmarks_of_the_base(const SuiteManifest& suite,
                                                    const std::set<std::string>& names,
                                                    const std::string& project, BaseFinder& finder) {
  const SuiteAtBase& base = suite.base.value();
  const std::optional<RecordedRun> run = finder.nearest_run(project, [&](const RecordedRun& one) {
    if (one.suite) return one.suite->file == base.file;
    return std::ranges::any_of(one.entries,
                               [&](const BatchEntry& entry) { return names.contains(entry.benchmark); });
  });
  std::vector<ListedBenchmark> all = base.benchmarks;
  if (!run) return all;
  if (!run->suite) {
    for (const BatchEntry& entry : run->entries) {
      all.push_back({.name = entry.benchmark});
    }
    return all;
  }
  // For a tracked model, Git knows better than an earlier run what the merge base has.
  std::ranges::copy_if(run->suite->benchmarks, std::back_inserter(all),
                       [&](const ListedBenchmark& listed) { return !listed.tracked.value_or(false); });
  return all;
}

std::string explain_departure(const DepartedBenchmark& departed) {
  if (departed.new_name) return fmt::format("Its model is now called {:?}.", *departed.new_name);
  if (departed.is_modified)
    return "The branch changed its model, but the suite file no longer lists it. If it is meant to go, "
           "accept the gate `base`.";
  if (departed.was_removed) return "The branch removed it from the suite file.";
  return "The target branch has it, but the suite file no longer finds its model. Check that the "
         "model was built, and has kept its name. If it is meant to go, accept the gate `base`.";
}

}  // namespace

std::vector<DepartedBenchmark> find_departed(const SuiteManifest& suite, const std::string& project,
                                             BaseFinder& finder) {
  if (!suite.base) return {};
  std::set<std::string> names;
  std::set<std::string> names_left_out;
  // Maps each table to whether this run chose any of its benchmarks.
  std::map<std::string, bool> tables;
  for (const ListedBenchmark& benchmark : suite.benchmarks) {
    names.insert(benchmark.name);
    if (benchmark.left_out.value_or(false)) names_left_out.insert(benchmark.name);
    tables[benchmark.table] |= !benchmark.left_out.value_or(false);
  }
  const std::vector<std::string>& base_tables = suite.base->tables;
  const bool keeps_every_table =
      std::ranges::all_of(base_tables, [&](const std::string& table) { return tables.contains(table); });

  std::vector<DepartedBenchmark> departed;
  for (const ListedBenchmark& earlier : benchmarks_of_the_base(suite, names, project, finder)) {
    // The models inside an archive are known only to a run that opens it.
    const auto holds_it = [&](const std::string& archive) { return earlier.name.starts_with(archive + '/'); };
    // The target branch itself has removed a table since that run.
    const bool is_outdated = !earlier.table.empty() && std::ranges::count(base_tables, earlier.table) == 0;
    if (is_outdated || std::ranges::any_of(names_left_out, holds_it) || !names.insert(earlier.name).second)
      continue;
    const auto table = tables.find(earlier.table);
    departed.push_back({.name = earlier.name,
                        .was_removed = earlier.table.empty() ? !keeps_every_table : table == tables.end(),
                        .concerns_this_run = table == tables.end() || table->second,
                        .is_modified = earlier.modified && std::ranges::count(suite.benchmarks, earlier.path,
                                                                              &ListedBenchmark::path) == 0});
  }
  return departed;
}

std::vector<DepartedBenchmark> find_unbuilt(const SuiteManifest& suite, const std::string& project,
                                            BaseFinder& finder) {
  const std::optional<RecordedRun> run = finder.nearest_run(
      project, [&](const RecordedRun& one) { return one.suite && one.suite->file == suite.file; });
  if (!run) return {};
  const std::vector<ListedBenchmark>& earlier = run->suite.value().benchmarks;
  const auto lists = [](const std::vector<ListedBenchmark>& benchmarks, const std::string& name) {
    return std::ranges::count(benchmarks, name, &ListedBenchmark::name) > 0;
  };
  // Maps each table that this run chose from to whether the table finds a new model.
  std::map<std::string, bool> tables;
  for (const ListedBenchmark& listed : suite.benchmarks) {
    if (!listed.left_out.value_or(false)) tables[listed.table] |= !lists(earlier, listed.name);
  }
  std::vector<DepartedBenchmark> unbuilt;
  for (const ListedBenchmark& listed : earlier) {
    const auto table = tables.find(listed.table);
    if (table != tables.end() && !table->second && !listed.tracked.value_or(false) &&
        !lists(suite.benchmarks, listed.name))
      unbuilt.push_back({.name = listed.name});
  }
  return unbuilt;
}

BatchEntry entry_of(const DepartedBenchmark& departed) {
  const bool is_explained = departed.new_name || (departed.was_removed && !departed.is_modified);
  const std::string detail = explain_departure(departed);
  return {.benchmark = departed.name,
          .action = is_explained ? EntryAction::removed : EntryAction::missing,
          .detail = detail,
          .gates = {{.name = base_gate,
                     .status = is_explained ? GateStatus::passed : GateStatus::unchecked,
                     .detail = detail}}};
}

}  // namespace aneprof
