#pragma once

#include <filesystem>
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

// Those with one of the tags and one of the names. An empty list allows any, and an unknown word is an error.
std::vector<Benchmark> choose_benchmarks(std::vector<Benchmark> all, const std::vector<std::string>& tags,
                                         const std::vector<std::string>& names);

}  // namespace aneprof
