#include "core/engines/coreml/loaded_model.hpp"

#include <utility>

#include "core/engines/coreml/configuration.hpp"
#include "core/engines/coreml/conventions.hpp"
#include "core/engines/coreml/feature_values.hpp"
#include "core/engines/objc/foundation.hpp"

namespace aneprof::coreml {
namespace {

using namespace objc;

class CoreMlLoadedModel : public LoadedModel {
 public:
  explicit CoreMlLoadedModel(const LaunchRequest& request)
      : signature_(signature_of(request.model, request.job.function)) {
    const AutoreleasePool pool;
    model_ = load_model(request, make_configuration(request));
  }

  void set_inputs(InputValues inputs) override {
    const AutoreleasePool pool;
    inputs_ = make_provider(signature_.inputs, inputs);
    // newState can raise for a model that has no state.
    if (signature_.states.empty() || state_ != nullptr) return;
    require_macos_15(model_, sel::new_state, "A stateful model");
    state_ = send(model_, sel::new_state);
  }

  void predict() override {
    const AutoreleasePool pool;
    // Releasing the previous outputs first lets Core ML reuse their buffers, as it would in an app.
    outputs_ = Object();
    Id error = nullptr;
    outputs_ = state_ == nullptr ? send(model_, sel::predict, inputs_, &error)
                                 : send(model_, sel::predict_with_state, inputs_, state_, &error);
    if (outputs_ == nullptr)
      throw_refusal(ErrorCode::predict_failed, "run the model on these inputs", error_text(error));
  }

  std::vector<NamedTensor> outputs() override {
    const AutoreleasePool pool;
    const Object class_labels = send(send(model_, sel::model_description), sel::class_labels);
    std::vector<NamedTensor> tensors;
    for (const Feature& feature : signature_.outputs) {
      if (std::optional<Tensor> tensor = read_output(outputs_, feature, class_labels)) {
        tensors.push_back({.name = feature.name, .tensor = std::move(*tensor)});
      }
    }
    return tensors;
  }

 private:
  Signature signature_;
  Object model_;
  Object state_;
  Object inputs_;
  Object outputs_;
};

}  // namespace

std::unique_ptr<LoadedModel> load_for_prediction(const LaunchRequest& request) {
  return std::make_unique<CoreMlLoadedModel>(request);
}

}  // namespace aneprof::coreml
