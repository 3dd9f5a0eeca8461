#include "server/jobs/measuring/simulation_space.hpp"

#include "server/models/input_files.hpp"

namespace aneprof {

LaunchRequest SimulationSpace::prepare(const ModelDescription& model, const JobRequest& request) const {
  LaunchRequest launch{.model_path = workspace_.models.lay_out(model, model_folder_.path()),
                       .model = model,
                       .job = request,
                       .engine = std::string(onnxruntime_engine_name),
                       .cache_directory = cache_folder_.path(),
                       .input_files = find_input_files(request, workspace_.blobs),
                       .sample_inputs = find_sample_files(request, &DatasetSample::inputs, workspace_.blobs)};
  // The worker reads the samples from their files, so it needs no list of their digests.
  launch.job.dataset.reset();
  return launch;
}

}  // namespace aneprof
