#include "clients/cli/suite/branch_changes.hpp"

#include <algorithm>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Returns the suite file's path at the merge base. If the branch has moved the file, that is the suite file
// which the merge base has and the branch lacks.
std::optional<std::string> file_at_base(const std::string& file, const std::string& merge_base,
                                        const std::set<std::string>& files_at_base, const GitRepository& git,
                                        const CheckoutFiles& files) {
  if (files_at_base.contains(file)) return file;
  for (const std::string& earlier : git.suite_files(merge_base)) {
    if (!fs::exists(files.path_on_disk(earlier))) return earlier;
  }
  return std::nullopt;
}

std::optional<Suite> suite_at(const std::string& commit, const std::string& file, const GitRepository& git,
                              const CheckoutFiles& files) try {
  return parse_suite(files.path_on_disk(file), git.text_at(commit, file).value_or(""));
} catch (const Error&) {
  // An invalid suite at the base is not an error, because this branch may be the one that fixes it.
  return std::nullopt;
}

// Returns the benchmarks that a table names directly, and the tracked models that a glob or a folder matches.
std::vector<ListedBenchmark> benchmarks_in_git(const Suite& suite, const fs::path& file,
                                               const std::set<std::string>& files) {
  std::set<fs::path> models;
  for (const std::string& path : files) {
    if (const std::optional<fs::path> model = model_that_holds(path))
      models.insert(model->lexically_relative(file.parent_path()));
  }
  std::vector<ListedBenchmark> found;
  for (const SuiteEntry& entry : suite.entries) {
    if (const std::optional<std::string> name = single_name_of(entry)) {
      ListedBenchmark& listed =
          found.emplace_back(ListedBenchmark{.name = *name, .table = table_text(entry)});
      if (entry.path) listed.path = (file.parent_path() / *entry.path).lexically_normal().string();
      continue;
    }
    for (const fs::path& model : models) {
      if (const std::optional<std::string> name = name_given_by(entry, model))
        found.push_back({.name = *name,
                         .table = table_text(entry),
                         .path = (file.parent_path() / model).lexically_normal().string()});
    }
  }
  return found;
}

// Returns whether the earlier suite would match the benchmark. Git cannot show when an untracked model
// appeared, so an earlier glob may have found it already.
bool would_find(const Suite& earlier, const Benchmark& benchmark, const Suite& suite) {
  const fs::path model =
      fs::path(benchmark.entry->path.value_or("")).is_absolute()
          ? benchmark.path.lexically_normal()
          : benchmark.path.lexically_normal().lexically_relative(suite.folder().lexically_normal());
  return std::ranges::any_of(earlier.entries, [&](const SuiteEntry& entry) {
    return table_text(entry) == table_text(*benchmark.entry) || name_given_by(entry, model) == benchmark.name;
  });
}

}  // namespace

void note_branch_changes(SuiteManifest& manifest, const Suite& suite,
                         const std::vector<Benchmark>& benchmarks,
                         const std::vector<std::string>& base_commits, const GitRepository& git,
                         const CheckoutFiles& files) {
  const std::string& merge_base = base_commits.front();
  const std::set<std::string> files_at_base = git.files_at(merge_base);
  const bool is_suite_tracked = files.tracked().contains(manifest.file);
  const std::optional<std::string> base_file =
      file_at_base(manifest.file, merge_base, files_at_base, git, files);
  const std::optional<Suite> base = base_file ? suite_at(merge_base, *base_file, git, files) : std::nullopt;

  // If Git cannot show the earlier suite, the current suite stands in for it, so nothing counts as added.
  const bool was_suite_added = is_suite_tracked && !base_file;
  const std::set<std::string> changed = git.files_changed_since(merge_base);
  const auto note_if_modified = [&](ListedBenchmark& listed) {
    if (listed.path && fs::exists(files.path_on_disk(*listed.path)) &&
        !entries_under(files_at_base, *listed.path).empty() && !entries_under(changed, *listed.path).empty())
      listed.modified = true;
  };
  std::set<std::string> names_at_base;
  if (!was_suite_added) {
    SuiteAtBase& at_base = manifest.base.emplace(SuiteAtBase{.file = base_file.value_or(manifest.file)});
    std::ranges::transform(base.value_or(suite).entries, std::back_inserter(at_base.tables), table_text);
    if (base) at_base.benchmarks = benchmarks_in_git(*base, *base_file, files_at_base);
    std::ranges::for_each(at_base.benchmarks, note_if_modified);
    std::ranges::transform(at_base.benchmarks, std::inserter(names_at_base, names_at_base.end()),
                           &ListedBenchmark::name);
  }

  const std::map<std::string, std::size_t> changes = git.changes_along(base_commits);
  std::optional<std::size_t> sources_changed;
  for (const auto& [path, steps_back] : changes) {
    if (may_be_a_source(path, manifest))
      sources_changed = std::min(steps_back, sources_changed.value_or(steps_back));
  }
  for (std::size_t place = 0; place < benchmarks.size(); ++place) {
    const Benchmark& benchmark = benchmarks[place];
    ListedBenchmark& listed = manifest.benchmarks.at(place);
    const bool is_new = base && !names_at_base.contains(listed.name) &&
                        (listed.tracked.value_or(false) || !would_find(*base, benchmark, suite));
    note_if_modified(listed);
    if ((was_suite_added || is_new) && !listed.modified) listed.added = true;

    // A download changes with its line of the suite file.
    const auto touched = entries_touching(changes, listed.path.value_or(base_file.value_or(manifest.file)));
    if (!touched.empty()) listed.changed_at = base_commits.at(std::ranges::min(touched | std::views::values));
    if (sources_changed && listed.path && !files.is_tracked(benchmark.path))
      listed.changed_at = base_commits.at(*sources_changed);
  }
}

}  // namespace aneprof
