#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/documents/batch.hpp"
#include "core/documents/history/history.hpp"

namespace aneprof {

// A measurement that is `ok`, as the formats of other tools need it.
struct ExportedRow {
  const Job& job;
  const JobResult& result;
  const Measurement& measurement;
  Series series;
  // Unique within the batch, and the same from run to run: "encoder/cpu_only/onnxruntime".
  std::string name;
  std::map<Metric, double> metrics;

  // The median of each warm launch.
  std::vector<double> launch_medians() const;
};

std::vector<ExportedRow> exported_rows(const Batch& batch);

}  // namespace aneprof
