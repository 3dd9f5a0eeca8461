#include "clients/cli/suite/record_doubts.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>

#include "core/system/platform.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

std::set<std::string> tables_at(const std::string& commit, const std::string& file, const GitRepository& git,
                                const CheckoutFiles& files) try {
  std::set<std::string> tables;
  const Suite suite = parse_suite(files.path_on_disk(file), git.text_at(commit, file).value_or(""));
  for (const SuiteEntry& entry : suite.entries) {
    tables.insert(table_text(entry));
  }
  return tables;
} catch (const Error&) {
  return {};
}

// Uses the status change time (ctime), since copying and unpacking keep a file's modification time.
bool was_written_before(const std::filesystem::path& model, std::filesystem::file_time_type time) {
  const auto limit = std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::chrono::file_clock::to_sys(time).time_since_epoch());
  return std::ranges::all_of(files_under(model), [&](const std::filesystem::path& file) {
    struct stat facts{};
    return ::stat(file.c_str(), &facts) == 0 && change_times_ns(facts)[1] < limit.count();
  });
}

// Returns the newest of the files, if it was written after the model.
std::optional<std::string> file_newer_than(const std::filesystem::path& model,
                                           const std::set<std::string>& paths, const CheckoutFiles& files) {
  std::optional<std::string> newest;
  auto time = std::filesystem::file_time_type::min();
  for (const std::string& path : paths) {
    std::error_code absent;
    if (const auto written = std::filesystem::last_write_time(files.path_on_disk(path), absent);
        !absent && written > time) {
      time = written;
      newest = path;
    }
  }
  return newest && was_written_before(model, time) ? newest : std::nullopt;
}

// A CI's build may overwrite a tracked model, but it has no reason to leave a submodule at another commit.
std::optional<std::string> difference_from_git(const std::string& model,
                                               const std::set<std::string>& uncommitted, bool is_in_ci) {
  if (const auto submodule = submodule_above(uncommitted, model); submodule != uncommitted.end())
    return fmt::format(
        "The submodule {:?} is at another commit than this commit names. Run `git submodule update`",
        *submodule);
  if (is_in_ci || entries_under(uncommitted, model).empty()) return std::nullopt;
  return "The model has changes that are not committed. Commit them";
}

void note_uncommitted(ListedBenchmark& listed, const std::map<std::string, std::size_t>& changes,
                      const std::vector<std::string>& ancestors) {
  listed.uncommitted = true;
  if (const auto touched = entries_touching(changes, listed.path.value()); !touched.empty())
    listed.changed_at = ancestors.at(std::ranges::min(touched | std::views::values));
}

// Finds the untracked models that were built from files other than those in the checkout.
class StaleBuilds {
 public:
  StaleBuilds(const RecordingState& state, const GitRepository& git, const CheckoutFiles& files)
      : files_(files), reset_(state.is_in_ci ? std::nullopt : git.latest_reset()) {
    const std::optional<GitRepository::Checkout> checkout = git.latest_checkout();
    if (checkout && (state.is_filling_in || checkout->left_changes_behind)) checkout_ = checkout->time;
  }

  std::optional<std::string> doubt_of(const std::filesystem::path& model) const {
    if (checkout_ && was_written_before(model, *checkout_))
      return "The model was built before this commit was checked out. Build it again";
    if (reset_ && was_written_before(model, *reset_) && file_newer_than(model, files_.tracked(), files_))
      return "The model was built before a `git reset` or a `git stash`. Build it again";
    return std::nullopt;
  }

 private:
  const CheckoutFiles& files_;
  std::optional<std::filesystem::file_time_type> reset_;
  std::optional<std::filesystem::file_time_type> checkout_;
};

// Finds the models that commits on a local main have changed. Those commits may have been meant for a branch,
// and the lab's history of main must not get a point that main never has.
class UnpushedChanges {
 public:
  UnpushedChanges(const std::optional<std::string>& pushed, const SuiteManifest& manifest,
                  const GitRepository& git, const CheckoutFiles& files) {
    if (!pushed) return;
    pushed_tables_ = tables_at(*pushed, manifest.file, git, files);
    changed_ = git.files_changed_since(*pushed, "HEAD");
    has_sources_ = std::ranges::any_of(
        changed_, [&](const std::string& path) { return may_be_a_source(path, manifest); });
  }

  bool touch(const ListedBenchmark& listed, bool is_built) const {
    if (!listed.path || !pushed_tables_.contains(listed.table)) return false;
    return is_built ? has_sources_ : !entries_touching(changed_, *listed.path).empty();
  }

 private:
  std::set<std::string> pushed_tables_;
  std::set<std::string> changed_;
  bool has_sources_ = false;
};

}  // namespace

void note_record_doubts(SuiteManifest& manifest, const std::vector<Benchmark>& benchmarks,
                        const RecordingState& state, const GitRepository& git, const CheckoutFiles& files) {
  const std::set<std::string> differing = git.uncommitted_files();
  std::set<std::string> uncommitted = state.is_in_ci ? std::set<std::string>() : differing;
  const bool is_suite_edited = uncommitted.erase(manifest.file) > 0;
  const std::set<std::string> committed_tables =
      is_suite_edited ? tables_at("HEAD", manifest.file, git, files) : std::set<std::string>();
  const StaleBuilds stale_builds(state, git, files);
  const UnpushedChanges unpushed(state.last_pushed_commit, manifest, git, files);

  const std::map<std::string, std::size_t> changes =
      differing.empty() ? std::map<std::string, std::size_t>() : git.changes_along(manifest.ancestors);

  for (std::size_t place = 0; place < benchmarks.size(); ++place) {
    const Benchmark& benchmark = benchmarks[place];
    ListedBenchmark& listed = manifest.benchmarks.at(place);
    const bool is_built = listed.path && !files.is_tracked(benchmark.path);
    const auto difference =
        listed.path ? difference_from_git(*listed.path, differing, state.is_in_ci) : std::nullopt;
    if (difference) note_uncommitted(listed, changes, manifest.ancestors);
    if (state.is_of_another_commit) {
      listed.doubt = "--commit names another commit than the one that is checked out. Check that one out";
    } else if (is_suite_edited && !committed_tables.contains(listed.table)) {
      listed.doubt = "Its table in the suite file is not committed. Commit it";
    } else if (difference) {
      listed.doubt = *difference;
    } else if (is_built && !uncommitted.empty()) {
      listed.doubt = fmt::format(
          "The model may have been built from changes that are not committed, such as to {:?}. Commit them",
          *uncommitted.begin());
    } else if (const auto staleness = is_built ? stale_builds.doubt_of(benchmark.path) : std::nullopt) {
      listed.doubt = *staleness;
    } else if (unpushed.touch(listed, is_built)) {
      listed.doubt = "The commit that changed the model is not on origin. Push it, move it to a branch";
    }
    if (listed.doubt) *listed.doubt += ", or give --record if the model is right.";
  }
}

void note_branch_doubts(SuiteManifest& manifest, const std::vector<Benchmark>& benchmarks,
                        const std::string& merge_base, bool is_in_ci, const GitRepository& git,
                        const CheckoutFiles& files) {
  const std::set<std::string> uncommitted = git.uncommitted_files();
  const std::set<std::string> committed = git.files_changed_since(merge_base, "HEAD");
  std::set<std::string> changed = git.files_changed_since(merge_base);
  std::erase_if(changed, [&](const std::string& path) { return !may_be_a_source(path, manifest); });
  for (std::size_t place = 0; place < benchmarks.size(); ++place) {
    ListedBenchmark& listed = manifest.benchmarks.at(place);
    if (!listed.path) continue;
    const std::optional<std::string> difference = difference_from_git(*listed.path, uncommitted, is_in_ci);
    if (difference && !entries_touching(committed, *listed.path).empty()) {
      listed.uncommitted = true;
      listed.doubt = fmt::format("The branch's commits have another model than the disk. {}.", *difference);
    } else if (!files.is_tracked(benchmarks[place].path)) {
      if (const auto newer = file_newer_than(benchmarks[place].path, changed, files)) {
        listed.uncommitted = true;
        listed.doubt = fmt::format(
            "It was built before the branch's {:?} was written. Build it again, or accept the gate `base` if "
            "it does not depend on that file.",
            *newer);
      }
    }
  }
}

}  // namespace aneprof
