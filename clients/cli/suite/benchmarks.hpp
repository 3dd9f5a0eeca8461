#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/suite/suite_file.hpp"

namespace aneprof {

// One model, or one archive of them, that a suite's entry stands for.
struct Benchmark {
  const SuiteEntry* entry = nullptr;
  std::string name;
  // For a download, only the file's name.
  std::filesystem::path path;
};

// Expands each glob and folder. Throws, with the line, if a path leads to nothing or two share a name.
std::vector<Benchmark> list_benchmarks(const Suite& suite);

// Tells a [[benchmark]] table from the others, and from what it was at another commit.
std::string table_text(const SuiteEntry& entry);

// These three go by paths alone, and so also serve for the files of another commit.
// The name of the table's one benchmark. Nothing if it is a glob or a folder.
std::optional<std::string> single_name_of(const SuiteEntry& entry);
// The name that the table would give that model, whose path starts from the suite file's folder.
std::optional<std::string> name_given_by(const SuiteEntry& entry, const std::filesystem::path& model);
// The model or the archive that a file is, or is a part of.
std::optional<std::filesystem::path> model_that_holds(const std::filesystem::path& file);

// Those with one of the tags and one of the names. An empty list allows any, and an unknown word is an error.
std::vector<Benchmark> choose_benchmarks(std::vector<Benchmark> all, const std::vector<std::string>& tags,
                                         const std::vector<std::string>& names);

}  // namespace aneprof
