#include "server/models/model_resolver.hpp"

#include "server/models/input_files.hpp"

namespace aneprof {

ModelDescription ModelResolver::find(const JobRequest& request, const ModelIntake::Check& check) const {
  const ModelReference& reference = request.model;
  const auto named = [&](ModelDescription model) {
    model.name = reference.name.value_or(model.name);
    return model;
  };
  if (reference.path)
    return named(intake_.add_path_of_one_model(*reference.path,
                                               [&](const ModelDescription& model) { check(named(model)); }));
  ModelDescription model = named(library_.get(reference.id.value(), request.submitter));
  library_.require_files_of(model);
  check(model);
  return model;
}

void ModelResolver::require_input_files(const JobRequest& request) const {
  for (const auto& [name, file] : tensor_files_of(request)) {
    require_blob(blobs_, file, name);
  }
}

void ModelResolver::check_inputs(const JobRequest& request, const ModelDescription& model) const {
  if (!request.function && request.shapes.empty() && request.inputs.empty() && !request.dataset &&
      !definition_of(model.format).needs_given_shapes)
    return;
  const std::vector<LocalFile> held_files = fetch_tensor_files(request, blobs_);
  LaunchRequest launch{.model = model,
                       .job = request,
                       .input_files = find_input_files(request, blobs_),
                       .sample_inputs = find_sample_files(request, &DatasetSample::inputs, blobs_)};
  if (has_expected_outputs(request))
    launch.expected_outputs = find_sample_files(request, &DatasetSample::outputs, blobs_);
  inspector_.check_inputs(std::move(launch));
}

}  // namespace aneprof
