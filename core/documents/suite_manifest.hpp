#pragma once

#include <string>
#include <vector>

#include "core/values/omittable.hpp"

namespace aneprof {

// schemas/suite-manifest.json explains these fields.

struct ListedBenchmark {
  std::string name;
  std::string table;
  Omittable<std::string> path;
  Omittable<std::string> dataset;
  Omittable<bool> tracked;
  Omittable<bool> left_out;
  Omittable<bool> added;
  Omittable<bool> modified;
  Omittable<bool> uncommitted;
  Omittable<std::vector<std::string>> lapsed_accepts;
  Omittable<std::string> changed_at;
  Omittable<std::string> doubt;
};

struct SuiteAtBase {
  std::string file;
  std::vector<std::string> tables;
  std::vector<ListedBenchmark> benchmarks;
};

// Holds what a suite file lists and what Git says about it, since the daemon cannot ask Git itself.
struct SuiteManifest {
  std::string file;
  Omittable<std::string> root_commit;
  std::vector<std::string> other_files;
  std::vector<ListedBenchmark> benchmarks;
  Omittable<SuiteAtBase> base;
  std::vector<std::string> ancestors;
  std::vector<std::string> fork_points;
};

}  // namespace aneprof
