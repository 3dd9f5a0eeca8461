#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/suite/suite_file.hpp"

namespace aneprof {

// A benchmark is one model, or one archive of models, that a suite's entry expands to.
struct Benchmark {
  const SuiteEntry* entry = nullptr;
  std::string name;
  // For a download, this is only the file's name.
  std::filesystem::path path;
};

// Expands globs and folders. Throws, with the line, if a path finds nothing or two benchmarks share a name.
std::vector<Benchmark> list_benchmarks(const Suite& suite);

// Returns a key that tells a [[benchmark]] table from the others, and from its version at another commit.
std::string table_text(const SuiteEntry& entry);

// The next three functions look only at paths, so they also work for the files of another commit.
// Returns the name of the table's only benchmark, or nullopt if its path is a glob or a folder.
std::optional<std::string> single_name_of(const SuiteEntry& entry);
// Returns the name that the table would give `model`, a path relative to the suite file's folder.
std::optional<std::string> name_given_by(const SuiteEntry& entry, const std::filesystem::path& model);
// Returns the model or the archive that a file is, or is a part of.
std::optional<std::filesystem::path> model_that_holds(const std::filesystem::path& file);

// Returns the benchmarks that have one of the tags and one of the names. An empty list allows any, and an
// unknown tag or name throws.
std::vector<Benchmark> choose_benchmarks(std::vector<Benchmark> all, const std::vector<std::string>& tags,
                                         const std::vector<std::string>& names);

}  // namespace aneprof
