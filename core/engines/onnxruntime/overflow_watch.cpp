#include "core/engines/onnxruntime/overflow_watch.hpp"

#include <algorithm>

#include "core/engines/onnxruntime/lowering/lowered_names.hpp"

namespace aneprof {
namespace {

// This is the smallest magnitude that rounds to infinity in float16.
constexpr double least_overflow = 65520;

class OverflowWatch : public LoadedModel {
 public:
  OverflowWatch(std::unique_ptr<LoadedModel> model, std::vector<Overflow> probes)
      : model_(std::move(model)), probes_(std::move(probes)) {}

  void set_inputs(InputValues inputs) override { model_->set_inputs(std::move(inputs)); }
  void predict() override { model_->predict(); }

  std::vector<NamedTensor> outputs() override {
    std::vector<NamedTensor> tensors = model_->outputs();
    std::erase_if(tensors, [](const NamedTensor& output) { return output.name == peaks_name; });
    return tensors;
  }

  std::optional<Overflow> first_overflow() override {
    for (const NamedTensor& output : model_->outputs()) {
      if (output.name != peaks_name) continue;
      const std::vector<double> peaks = output.tensor.numbers();
      const auto first = std::ranges::find_if(peaks, [](double peak) { return peak >= least_overflow; });
      if (first == peaks.end()) break;
      Overflow overflow = probes_.at(first - peaks.begin());
      overflow.magnitude = *first;
      return overflow;
    }
    return std::nullopt;
  }

 private:
  std::unique_ptr<LoadedModel> model_;
  std::vector<Overflow> probes_;
};

}  // namespace

std::unique_ptr<LoadedModel> watch_for_overflow(std::unique_ptr<LoadedModel> model,
                                                std::vector<Overflow> probes) {
  return std::make_unique<OverflowWatch>(std::move(model), std::move(probes));
}

}  // namespace aneprof
