#include "core/fix/chained_model.hpp"

#include <algorithm>

namespace aneprof {
namespace {

class ChainedModel : public LoadedModel {
 public:
  ChainedModel(std::vector<std::unique_ptr<LoadedModel>> parts, std::size_t main_index,
               std::vector<std::string> output_names)
      : parts_(std::move(parts)), main_index_(main_index), output_names_(std::move(output_names)) {}

  void set_inputs(InputValues inputs) override { values_ = std::move(inputs); }

  void predict() override {
    for (const std::unique_ptr<LoadedModel>& part : parts_) {
      part->set_inputs(values_);
      part->predict();
      std::ranges::move(part->outputs(), std::back_inserter(values_.tensors));
    }
  }

  std::vector<NamedTensor> outputs() override {
    std::vector<NamedTensor> tensors;
    std::ranges::copy_if(values_.tensors, std::back_inserter(tensors), [&](const NamedTensor& value) {
      return std::ranges::count(output_names_, value.name) > 0;
    });
    return tensors;
  }

  std::vector<Reading> readings() override { return parts_.at(main_index_)->readings(); }

 private:
  std::vector<std::unique_ptr<LoadedModel>> parts_;
  std::size_t main_index_;
  std::vector<std::string> output_names_;
  InputValues values_;
};

}  // namespace

std::unique_ptr<LoadedModel> chain_of(std::vector<std::unique_ptr<LoadedModel>> parts, std::size_t main_index,
                                      std::vector<std::string> output_names) {
  return std::make_unique<ChainedModel>(std::move(parts), main_index, std::move(output_names));
}

}  // namespace aneprof
