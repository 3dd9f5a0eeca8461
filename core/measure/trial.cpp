#include "core/measure/trial.hpp"

#include "core/bundle/bundle.hpp"
#include "core/engines/registry.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

// Fills the input with small whole numbers, which every type holds exactly.
NamedTensor counting(const Feature& input, int period) {
  int index = 0;
  return {.name = input.name,
          .tensor = Tensor::generate(data_type_named(input.dtype.value()), input.shape.value(),
                                     [&] { return index++ % period; })};
}

}  // namespace

void try_engine(LaunchRequest request) {
  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  const TemporaryDirectory folder(request.cache_directory);
  request.kind = LaunchKind::cold;
  request.model_path = engine->write_trial_model(folder.path());
  request.model = describe_any_model(request.model_path, format_of_name(request.model_path).value());

  const NamedTensor b = counting(request.model.inputs.at(0), 101);
  const NamedTensor a = counting(request.model.inputs.at(1), 7);
  const std::unique_ptr<LoadedModel> model = engine->load(request);
  model->set_inputs({.tensors = {b, a}});
  model->predict();
  const std::vector<double> answer = model->outputs().at(0).tensor.numbers();
  const std::vector<double> minuends = b.tensor.numbers();
  const std::vector<double> subtrahends = a.tensor.numbers();
  for (std::size_t index = 0; index < minuends.size(); ++index) {
    if (answer.at(index) == minuends[index] - subtrahends[index]) continue;
    throw Error(ErrorCode::predict_failed, "It ran, and worked out {} - {} as {}, at element {}.",
                minuends[index], subtrahends[index], answer[index], index);
  }
}

}  // namespace aneprof
