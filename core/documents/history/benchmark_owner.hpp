#pragma once

#include <string>
#include <vector>

#include "core/documents/model.hpp"

namespace aneprof {

// These traits tell a new version of a model from an unrelated model of the same name.
struct ModelTraits {
  Omittable<Digest> content_id;
  // `path` is the digest of the model's original path. `folder` is its nearest folder with a specific name.
  Omittable<Digest> path;
  Omittable<std::string> folder;
  std::vector<std::string> input_names;
  std::vector<Shape> input_shapes;
  std::vector<std::string> output_names;
  std::vector<Shape> output_shapes;
  std::vector<std::string> op_types;
};

// Identifies the repository and the file in which a suite lists a benchmark.
struct SuitePlace {
  Omittable<std::string> root_commit;
  std::string file;
  Omittable<std::string> model_path;
};

// Identifies the model or suite that a benchmark's history belongs to, as of its latest result.
struct BenchmarkOwner {
  std::string benchmark;
  Omittable<ModelTraits> model;
  Omittable<SuitePlace> suite;
};

}  // namespace aneprof
