#include "core/documents/job_request.hpp"

#include <algorithm>

#include "core/values/enum_names.hpp"

namespace aneprof {

std::vector<std::string> gates_named_by(const JobRequest& request) {
  return request.gates.value_or(std::vector{name_of(Metric::predict_ms)});
}

bool has_gate(const JobRequest& request, std::string_view name) {
  return std::ranges::count(gates_named_by(request), name) > 0;
}

bool has_expected_outputs(const JobRequest& request) {
  return request.dataset && std::ranges::any_of(*request.dataset, [](const DatasetSample& sample) {
           return !sample.outputs.empty();
         });
}

std::vector<Digest> other_models_of(const JobRequest& request) {
  std::vector<Digest> models;
  if (request.base && request.base->id) models.push_back(*request.base->id);
  if (request.reference && request.reference->id) models.push_back(*request.reference->id);
  return models;
}

std::vector<std::pair<std::string, Digest>> tensor_files_of(const JobRequest& request) {
  std::vector<std::pair<std::string, Digest>> files;
  const auto add_sources = [&](const std::map<std::string, InputSource>& sources) {
    for (const auto& [name, source] : sources) {
      if (source.blob) files.emplace_back(name, *source.blob);
    }
  };
  add_sources(request.inputs);
  if (request.base && request.base->inputs) add_sources(*request.base->inputs);
  for (const DatasetSample& sample : request.dataset.value_or(std::vector<DatasetSample>())) {
    files.insert(files.end(), sample.inputs.begin(), sample.inputs.end());
    files.insert(files.end(), sample.outputs.begin(), sample.outputs.end());
  }
  return files;
}

}  // namespace aneprof
