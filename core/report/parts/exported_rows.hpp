#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/history/history.hpp"

namespace aneprof {

// Holds a measurement that is `ok`, with what the formats of other tools need.
struct ExportedRow {
  const Job& job;
  const JobResult& result;
  const Measurement& measurement;
  Series series;
  // The name is unique within the batch and stable across runs, such as "encoder/cpu_only/onnxruntime".
  std::string name;
  std::map<Metric, double> metrics;
  bool is_at_upper_bound = false;

  // Returns the median predict time of each warm launch.
  std::vector<double> launch_medians() const;
};

std::vector<ExportedRow> exported_rows(const Batch& batch);

}  // namespace aneprof
