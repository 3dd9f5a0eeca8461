#include "clients/cli/suite/benchmarks.hpp"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <map>
#include <set>

#include "clients/cli/web/http_client.hpp"
#include "clients/cli/web/hub_address.hpp"
#include "core/bundle/bundle.hpp"
#include "core/system/files.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view wildcards = "*?[";

bool is_model_or_archive(const fs::path& path) {
  return !is_finder_litter(path.filename().native()) &&
         (format_of_name(path.filename()) || contents_name_of_archive(path.filename()));
}

// Strips the archive and model extensions, so "a/b.mlpackage.zip" becomes "a/b".
std::string bare_name(fs::path path) {
  if (!format_of_name(path.filename()))
    path.replace_filename(contents_name_of_archive(path.filename()).value_or(path.filename()));
  return format_of_name(path.filename()) ? path.replace_extension() : path;
}

// Returns the entry's path without a leading ./ or a trailing /.
fs::path plain_path_of(const SuiteEntry& entry) {
  const fs::path path = fs::path(entry.path.value()).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<fs::path> matches_of(const fs::path& folder, const std::string& pattern) {
  std::string literal_folder;
  for (const char letter : folder.native()) {
    if (letter == '\\' || wildcards.find(letter) != std::string_view::npos) literal_folder += '\\';
    literal_folder += letter;
  }
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owned(&found, ::globfree);

  if (::glob((fs::path(literal_folder) / pattern).c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// Returns the models at or under a path. A model's own folder is not searched, so that a broken model is
// still a benchmark.
std::vector<fs::path> models_at(const fs::path& path) {
  if (is_model_or_archive(path)) return {path};
  std::vector<fs::path> models;
  if (!fs::is_directory(path)) return models;
  for (auto walk = fs::recursive_directory_iterator(path); walk != fs::recursive_directory_iterator();
       ++walk) {
    const bool is_hidden = walk->path().filename().native().starts_with('.') ||
                           is_finder_litter(walk->path().filename().native());
    const bool is_model = !is_hidden && format_of_name(walk->path().filename());
    if (is_model) models.push_back(walk->path());
    if (is_model || is_hidden) walk.disable_recursion_pending();
  }
  std::ranges::sort(models);
  return models;
}

std::string advice_on_missing(fs::path path) {
  while (!fs::exists(path.parent_path())) {
    path = path.parent_path();
  }
  std::vector<std::string> neighbours;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), unreadable)) {
    neighbours.push_back(entry.path().filename());
  }
  std::ranges::sort(neighbours);
  const std::string suggestion = suggest(path.filename().native(), neighbours);
  return suggestion.starts_with("Did") ? suggestion
                                       : "Paths start from the suite file's folder, with / between folders.";
}

// The models of a folder or a glob are named by their paths, from where the pattern stops being literal.
std::vector<Benchmark> local_benchmarks(const Suite& suite, const SuiteEntry& entry) {
  std::string given = entry.path.value();
  given.erase(std::max<std::size_t>(1, given.find_last_not_of('/') + 1));
  const fs::path whole = suite.folder() / given;
  const bool exists = fs::exists(whole);
  if (exists && (is_model_or_archive(whole) || !fs::is_directory(whole)))
    return {{.entry = &entry, .name = entry.name.value_or(bare_name(whole.filename())), .path = whole}};

  const std::string field = entry.field + ".path";
  const std::size_t wildcard = exists ? std::string::npos : given.find_first_of(wildcards);
  if (!exists && wildcard == std::string::npos)
    suite.refuse(field, fmt::format("There is nothing at {:?}. {}", given, advice_on_missing(whole)));
  if (!exists && given.find("**") != std::string::npos)
    suite.refuse(field, "A glob has no **. Give the folder alone, which is searched to any depth.");
  const fs::path root = exists ? whole : suite.folder() / fs::path(given.substr(0, wildcard)).parent_path();

  std::vector<Benchmark> benchmarks;
  for (const fs::path& match : exists ? std::vector{whole} : matches_of(suite.folder(), given)) {
    for (const fs::path& model : models_at(match)) {
      const std::string name = bare_name(model.lexically_relative(root));
      benchmarks.push_back(
          {.entry = &entry, .name = entry.name ? *entry.name + '/' + name : name, .path = model});
    }
  }
  if (benchmarks.empty())
    suite.refuse(field, fmt::format("{:?} leads to no model. Paths start from the suite file's folder, and "
                                    "the models must have been built.",
                                    given));
  return benchmarks;
}

std::string name_on_the_hub(const SuiteEntry& entry) {
  const HubAddress address = HubAddress::parse(entry.url.value());
  return entry.name.value_or(
      bare_name(fs::path(address.path.empty() ? address.repository : address.path).filename()));
}

Benchmark remote_benchmark(const Suite& suite, const SuiteEntry& entry) {
  if (HubAddress::looks_like(entry.url.value())) {
    try {
      return {.entry = &entry, .name = name_on_the_hub(entry), .path = *entry.url};
    } catch (const Error& error) {
      suite.refuse(entry.field + ".path", error.what());
    }
  }
  const std::optional<WebAddress> address = parse_web_address(entry.url.value());
  if (!address)
    suite.refuse(
        entry.field + ".url",
        "`url` must be such as https://example.com/encoder.mlpackage.zip. For a local file, use `path`.");
  const std::string file_name = entry.filename.value_or(address->file_name);
  if (!is_plain_relative_path(file_name) || file_name.find('/') != std::string::npos ||
      !is_model_or_archive(file_name)) {
    suite.refuse(entry.field + (entry.filename ? ".filename" : ".url"),
                 fmt::format("{:?} is not the name of a model's file or of an archive. Give one, such as "
                             "filename = \"encoder.mlpackage.zip\".",
                             file_name));
  }
  return {.entry = &entry, .name = entry.name.value_or(bare_name(file_name)), .path = file_name};
}

std::vector<std::string> tags_of(const Benchmark& benchmark) {
  return benchmark.entry->request.context.tags.value_or(std::vector<std::string>());
}

void keep_those_with(std::vector<Benchmark>& benchmarks, std::string_view what,
                     const std::vector<std::string>& wanted,
                     const std::function<std::vector<std::string>(const Benchmark&)>& words_of) {
  if (wanted.empty()) return;
  std::set<std::string> known;
  for (const Benchmark& benchmark : benchmarks) {
    std::ranges::copy(words_of(benchmark), std::inserter(known, known.end()));
  }
  for (const std::string& word : wanted) {
    if (!known.contains(word))
      throw Error(ErrorCode::invalid_request, "No benchmark has the {} {:?}. {}", what, word,
                  suggest(word, {known.begin(), known.end()}));
  }
  std::erase_if(benchmarks, [&](const Benchmark& benchmark) {
    const std::vector<std::string> words = words_of(benchmark);
    return std::ranges::find_first_of(words, wanted) == words.end();
  });
}

}  // namespace

std::vector<Benchmark> list_benchmarks(const Suite& suite) {
  std::vector<Benchmark> all;
  std::map<std::string, const SuiteEntry*> owners;
  for (const SuiteEntry& entry : suite.entries) {
    for (Benchmark& benchmark :
         entry.url ? std::vector{remote_benchmark(suite, entry)} : local_benchmarks(suite, entry)) {
      if (const auto [owner, is_new] = owners.emplace(benchmark.name, &entry); !is_new) {
        suite.refuse(
            entry.field + ".name",
            owner->second == &entry
                ? fmt::format("Two of these models would be called {:?}. Narrow `path` to one extension.",
                              benchmark.name)
                : fmt::format("{:?} is the name of the benchmark at {} too. Give each its own `name`.",
                              benchmark.name, suite.place_of(owner->second->field)));
      }
      all.push_back(std::move(benchmark));
    }
  }
  return all;
}

std::string table_text(const SuiteEntry& entry) {
  // The URL is left out, because it may hold a secret and changes with each version of its model.
  const std::string source = entry.url ? "url" : plain_path_of(entry).string();
  return fmt::format("{}: {}", entry.url ? single_name_of(entry).value_or("") : entry.name.value_or(""),
                     source);
}

std::optional<std::string> single_name_of(const SuiteEntry& entry) {
  if (HubAddress::looks_like(entry.url.value_or(""))) return name_on_the_hub(entry);
  if (entry.url)
    return entry.name.value_or(
        bare_name(entry.filename.value_or(parse_web_address(*entry.url).value_or(WebAddress()).file_name)));
  const fs::path given = plain_path_of(entry);
  if (given.native().find_first_of(wildcards) != std::string::npos || !is_model_or_archive(given))
    return std::nullopt;
  return entry.name.value_or(bare_name(given.filename()));
}

std::optional<std::string> name_given_by(const SuiteEntry& entry, const fs::path& model) {
  if (entry.url) return std::nullopt;
  const std::string pattern = plain_path_of(entry);
  if (model == pattern) return entry.name.value_or(bare_name(model.filename()));
  const std::size_t wildcard = pattern.find_first_of(wildcards);
  const fs::path root =
      wildcard == std::string::npos ? fs::path(pattern) : fs::path(pattern.substr(0, wildcard)).parent_path();
  // The pattern may match the model itself, or a folder above it. A folder's search skips hidden models and
  // archives.
  for (fs::path match = model;; match = match.parent_path()) {
    if (::fnmatch(pattern.c_str(), match.empty() ? "." : match.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0 &&
        !(match.empty() && pattern != ".")) {
      const std::string name = bare_name(model.lexically_relative(root));
      return entry.name ? *entry.name + '/' + name : name;
    }
    if (!match.has_relative_path() || match.filename().native().starts_with('.') ||
        !format_of_name(model.filename()))
      return std::nullopt;
  }
}

std::optional<fs::path> model_that_holds(const fs::path& file) {
  fs::path start;
  for (const fs::path& part : file) {
    start /= part;
    if (is_model_or_archive(start)) return start;
  }
  return std::nullopt;
}

std::vector<Benchmark> choose_benchmarks(std::vector<Benchmark> all, const std::vector<std::string>& tags,
                                         const std::vector<std::string>& names) {
  keep_those_with(all, "tag", tags, tags_of);
  keep_those_with(all, "name", names, [](const Benchmark& benchmark) { return std::vector{benchmark.name}; });
  return all;
}

}  // namespace aneprof
