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
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) require_blob(blobs_, *source.blob, name);
  }
}

void ModelResolver::check_inputs(const JobRequest& request, const ModelDescription& model) const {
  if (!request.function && request.shapes.empty() && request.inputs.empty() &&
      !definition_of(model.format).needs_given_shapes)
    return;
  const std::vector<LocalFile> held_files = fetch_input_files(request, blobs_);
  inspector_.check_inputs({.model = model, .job = request, .input_files = find_input_files(request, blobs_)});
}

}  // namespace aneprof
