#include "clients/cli/suite/record_doubts.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>

#include "core/documents/error.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

std::set<std::string> tables_at_head(const std::string& file, const GitRepository& git,
                                     const CheckoutFiles& files) try {
  std::set<std::string> tables;
  const Suite suite = parse_suite(files.path_on_disk(file), git.text_at("HEAD", file).value_or(""));
  for (const SuiteEntry& entry : suite.entries) {
    tables.insert(table_text(entry));
  }
  return tables;
} catch (const Error&) {
  return {};
}

// It goes by the status time, since copying and unpacking keep a file's time of modification.
bool was_written_before(const std::filesystem::path& model, std::filesystem::file_time_type time) {
  const auto limit = std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::chrono::file_clock::to_sys(time).time_since_epoch());
  return std::ranges::all_of(files_under(model), [&](const std::filesystem::path& file) {
    struct stat facts{};
    return ::stat(file.c_str(), &facts) == 0 && change_times_ns(facts)[1] < limit.count();
  });
}

}  // namespace

void note_record_doubts(SuiteManifest& manifest, const std::vector<Benchmark>& benchmarks,
                        RecordingState state, const GitRepository& git, const CheckoutFiles& files) {
  std::set<std::string> uncommitted = state.is_in_ci ? std::set<std::string>() : git.uncommitted_files();
  const bool is_suite_edited = uncommitted.erase(manifest.file) > 0;
  const std::set<std::string> committed_tables =
      is_suite_edited ? tables_at_head(manifest.file, git, files) : std::set<std::string>();
  const std::optional<GitRepository::Checkout> checkout = git.latest_checkout();
  const bool may_be_stale = checkout && (state.is_filling_in || checkout->left_changes_behind);

  for (std::size_t place = 0; place < benchmarks.size(); ++place) {
    const Benchmark& benchmark = benchmarks[place];
    ListedBenchmark& listed = manifest.benchmarks.at(place);
    const bool is_built = listed.path && !files.is_tracked(benchmark.path);
    if (state.is_of_another_commit) {
      listed.doubt = "--commit names another commit than the one that is checked out. Check that one out";
    } else if (is_suite_edited && !committed_tables.contains(listed.table)) {
      listed.doubt = "Its table in the suite file is not committed. Commit it";
    } else if (listed.path && !entries_under(uncommitted, *listed.path).empty()) {
      listed.doubt = "The model has changes that are not committed. Commit them";
    } else if (is_built && !uncommitted.empty()) {
      listed.doubt = fmt::format(
          "The model may have been built from changes that are not committed, such as to {:?}. Commit them",
          *uncommitted.begin());
    } else if (is_built && may_be_stale && was_written_before(benchmark.path, checkout->time)) {
      listed.doubt = "The model was built before this commit was checked out. Build it again";
    }
    if (listed.doubt) *listed.doubt += ", or give --record if the model is right.";
  }
}

}  // namespace aneprof
