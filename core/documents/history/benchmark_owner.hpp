#pragma once

#include <string>
#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// What tells a new version of a model from an unrelated model of the same name.
struct ModelTraits {
  Omittable<Digest> content_id;
  // The digest of the path at which it was found, and the folder that says most about it.
  Omittable<Digest> path;
  Omittable<std::string> folder;
  std::vector<std::string> input_names;
  std::vector<Shape> input_shapes;
  std::vector<std::string> output_names;
  std::vector<Shape> output_shapes;
  std::vector<std::string> op_types;
};

// Where in which repository a suite lists a benchmark.
struct SuitePlace {
  Omittable<std::string> root_commit;
  std::string file;
  Omittable<std::string> model_path;
};

// Whose results a benchmark's history holds, as of the latest of them.
struct BenchmarkOwner {
  std::string benchmark;
  Omittable<ModelTraits> model;
  Omittable<SuitePlace> suite;
};

}  // namespace aneprof
