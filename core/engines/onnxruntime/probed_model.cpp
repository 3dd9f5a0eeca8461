#include "core/engines/onnxruntime/probed_model.hpp"

#include <algorithm>

#include "core/engines/onnxruntime/lowering/lowered_names.hpp"

namespace aneprof {
namespace {

class ProbedModel : public LoadedModel {
 public:
  ProbedModel(std::unique_ptr<LoadedModel> model, std::vector<Reading> readings)
      : model_(std::move(model)), readings_(std::move(readings)) {}

  void set_inputs(InputValues inputs) override { model_->set_inputs(std::move(inputs)); }
  void predict() override { model_->predict(); }

  std::vector<NamedTensor> outputs() override {
    std::vector<NamedTensor> tensors = model_->outputs();
    std::erase_if(tensors, [](const NamedTensor& output) { return output.name == peaks_name; });
    return tensors;
  }

  std::vector<Reading> readings() override {
    for (const NamedTensor& output : model_->outputs()) {
      if (output.name != peaks_name) continue;
      std::size_t index = 0;
      output.tensor.for_each_value([&](double value) { readings_.at(index++).value = value; });
    }
    return readings_;
  }

 private:
  std::unique_ptr<LoadedModel> model_;
  std::vector<Reading> readings_;
};

}  // namespace

std::unique_ptr<LoadedModel> with_readings(std::unique_ptr<LoadedModel> model,
                                           std::vector<Reading> readings) {
  return std::make_unique<ProbedModel>(std::move(model), std::move(readings));
}

}  // namespace aneprof
