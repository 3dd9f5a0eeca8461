#include "clients/cli/client/accuracy_sources.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "clients/cli/client/dataset_folder.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/local/typed_paths.hpp"
#include "core/bundle/bundle.hpp"
#include "core/text/assignment.hpp"

namespace aneprof {
namespace {

bool is_a_models_folder(const std::filesystem::path& path) {
  return format_of_name((path.has_filename() ? path : path.parent_path()).filename()).has_value();
}

void add_expected_output(LocalSample& sample, const std::string& argument,
                         const std::filesystem::path& folder, const Signature& signature) {
  std::optional<Assignment> given = Assignment::parse(argument);
  if (!given || std::filesystem::exists(folder / argument)) {
    if (signature.outputs.size() != 1)
      throw Error(ErrorCode::invalid_request,
                  "The model has {} outputs, so say which one {:?} is for, as NAME=FILE.npy.",
                  signature.outputs.size(), argument);
    given = Assignment{.name = signature.outputs.front().name, .value = argument};
  }
  const std::filesystem::path file = folder / with_home_expanded(given->value);
  if (!std::filesystem::is_regular_file(file))
    throw Error(ErrorCode::invalid_path, "There is no file {:?}.", file.string());
  if (!sample.outputs.emplace(given->name, file).second)
    throw Error(ErrorCode::invalid_request, "The reference names the output {:?} twice. Keep one.",
                given->name);
}

DatasetSample upload_sample(const LocalSample& local, DaemonClient& daemon) {
  DatasetSample sample;
  if (!local.name.empty()) sample.name = local.name;
  for (const auto& [name, file] : local.inputs) {
    sample.inputs[name] = upload_file(daemon, file);
  }
  for (const auto& [name, file] : local.outputs) {
    sample.outputs[name] = upload_file(daemon, file);
  }
  return sample;
}

}  // namespace

void add_accuracy_sources(JobRequest& request, const AccuracySources& sources, const ModelDescription& model,
                          DaemonClient& daemon) {
  const Signature signature = signature_of(model, request.function);
  std::optional<std::string> dataset = sources.dataset;
  LocalSample loose;
  int others = 0;
  for (const std::string& argument : sources.references) {
    if (boost::algorithm::iends_with(argument, ".npy")) {
      add_expected_output(loose, argument, sources.folder, signature);
      continue;
    }
    ++others;
    const std::filesystem::path path = sources.folder / with_home_expanded(argument);
    if (argument == "self") {
      request.reference = AccuracyReference{.self = true};
    } else if (std::filesystem::is_directory(path) && !is_a_models_folder(path) && !dataset) {
      dataset = argument;
    } else {
      const ModelDescription reference = upload_one_model(
          daemon,
          Digest::looks_like(argument) || HubAddress::looks_like(argument) ? argument : path.string());
      request.reference = AccuracyReference{.id = reference.id, .name = reference.name};
    }
  }
  if (others > 1 || (!loose.outputs.empty() && (others > 0 || dataset)))
    throw Error(ErrorCode::invalid_request,
                "Give one reference: a model, `self`, a dataset, or an .npy file for each output.");

  if (!loose.outputs.empty()) request.dataset = std::vector{upload_sample(loose, daemon)};
  if (!dataset) return;
  if (names_a_job(*dataset)) {
    request.dataset = daemon.get_job(*dataset).request.dataset;
    if (!request.dataset) throw Error(ErrorCode::invalid_request, "Job {} had no dataset.", *dataset);
    return;
  }
  request.dataset.emplace();
  for (const LocalSample& sample : read_dataset(sources.folder / with_home_expanded(*dataset), signature)) {
    request.dataset->push_back(upload_sample(sample, daemon));
  }
  if (dataset != sources.dataset && !has_expected_outputs(request))
    throw Error(ErrorCode::invalid_path,
                "The reference {:?} holds no expected output. For real inputs alone, give it as the dataset.",
                *dataset);
}

}  // namespace aneprof
