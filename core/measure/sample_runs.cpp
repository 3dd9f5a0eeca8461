#include "core/measure/sample_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/diff/feature_pairs.hpp"
#include "core/measure/first_overflow.hpp"
#include "core/measure/inputs.hpp"
#include "core/measure/output_score.hpp"
#include "core/measure/shared_inputs.hpp"
#include "core/model/graph/npy.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

TensorFiles save_sample(const std::vector<NamedTensor>& outputs, std::size_t sample,
                        const std::string& folder) {
  TensorFiles files;
  for (const NamedTensor& output : outputs) {
    const std::string path = fmt::format("{}/{}-{}.npy", folder, sample, files.size());
    write_file(path, to_npy(output.tensor));
    files[output.name] = path;
  }
  return files;
}

bool is_all_finite(const Tensor& tensor) {
  bool is_fine = true;
  tensor.for_each_value([&](double value) { is_fine = is_fine && std::isfinite(value); });
  return is_fine;
}

class Scorer {
 public:
  explicit Scorer(const LaunchRequest& request)
      : declared_(signature_of(request.model, request.job.function).outputs) {
    if (!request.partner) return;
    const std::vector<Feature> others =
        signature_of(request.partner->model, request.partner->job.function).outputs;
    for (const FeaturePair& pair : pair_features(others, declared_)) {
      if (pair.base && pair.candidate)
        expected_names_[declared_[*pair.candidate].name] = others[*pair.base].name;
      if (!pair.candidate) left_over_ = others[pair.base.value()].name;
    }
  }

  void add(const std::vector<NamedTensor>& outputs, const TensorFiles& expected_files, const Sample& sample) {
    for (const NamedTensor& output : outputs) {
      OutputScore& score = score_of(output.name);
      const auto file = expected_files.find(score.notes().expected_name.value_or(output.name));
      if (file == expected_files.end()) {
        score.add_without_comparing(output.tensor, true);
        continue;
      }
      score.notes().unpaired.reset();
      const Tensor expected = parse_npy(MappedFile(file->second).bytes());
      if (sample.obstacle) {
        score.notes().not_comparable = *sample.obstacle;
        score.add_without_comparing(output.tensor, is_all_finite(expected));
      } else {
        score.add(output.tensor, expected, sample.is_padded);
      }
    }
  }

  std::vector<OutputAccuracy> results() const {
    std::vector<OutputAccuracy> all;
    std::ranges::transform(scores_, std::back_inserter(all), &OutputScore::result);
    for (OutputAccuracy& output : all) {
      if (!output.unpaired || !left_over_ || expected_names_.contains(output.name)) continue;
      output.unpaired.reset();
      output.not_comparable =
          fmt::format("It may have taken the place of {:?}, which has another shape.", *left_over_);
    }
    // A classifier's label follows from its scores, and may flip between two that are nearly equal.
    const auto has_scores = std::ranges::any_of(all, [&](const OutputAccuracy& output) {
      return was_compared(output) && kind_of(output.name) == FeatureKind::dictionary;
    });
    std::erase_if(all, [&](const OutputAccuracy& output) {
      return has_scores && output.equal_percent && kind_of(output.name) != FeatureKind::tensor;
    });
    return all;
  }

 private:
  FeatureKind kind_of(const std::string& name) const {
    const auto feature = std::ranges::find(declared_, name, &Feature::name);
    return feature == declared_.end() ? FeatureKind::tensor : feature->kind;
  }

  OutputScore& score_of(const std::string& name) {
    const auto [place, is_new] = places_.try_emplace(name, scores_.size());
    if (!is_new) return scores_[place->second];
    OutputScore& score = scores_.emplace_back(name, kind_of(name));
    score.notes().unpaired = true;
    if (expected_names_.contains(name) && expected_names_.at(name) != name)
      score.notes().expected_name = expected_names_.at(name);
    return score;
  }

  std::vector<Feature> declared_;
  std::map<std::string, std::string> expected_names_;
  // This names an output of the partner that the model has no counterpart for.
  std::optional<std::string> left_over_;
  std::map<std::string, std::size_t> places_;
  std::vector<OutputScore> scores_;
};

// PyTorch is given an image after its scale and bias. Core ML applies those itself, and would see a black
// one.
void refuse_a_normalised_image(const InputPlan& plan) {
  constexpr double brightest_normalised = 4;
  const std::vector<double> values = plan.file.value().numbers();
  if (std::ranges::any_of(values, [](double value) { return value > brightest_normalised; }) ||
      std::ranges::all_of(values, [](double value) { return value == std::round(value); }))
    return;
  throw Error(ErrorCode::invalid_input,
              "Input {:?} is an image, which takes pixels from 0 to 255, but its largest value is {:.3g}. "
              "Save the pixels as they were before any scale or normalisation.",
              plan.name, std::ranges::max(values));
}

void check_sample(const LaunchRequest& request, std::size_t index) {
  const std::vector<InputPlan> plans = plan_shared_inputs(request, request.sample_inputs[index]).plans;
  if (request.expected_outputs.empty()) return;
  const std::vector<Feature> inputs = signature_of(request.model, request.job.function).inputs;
  for (const InputPlan& plan : plans) {
    if (plan.file && std::ranges::find(inputs, plan.name, &Feature::name)->kind == FeatureKind::image)
      refuse_a_normalised_image(plan);
    if (plan.file || plan.text || plan.low == plan.high) continue;
    throw Error(ErrorCode::invalid_input,
                "Input {:?} would be random, so no expected output can be right. Give the values that went "
                "with them.",
                plan.name);
  }
  const std::vector<Feature> outputs = signature_of(request.model, request.job.function).outputs;
  for (const auto& [name, file] : request.expected_outputs.at(index)) {
    if (std::ranges::count(outputs, name, &Feature::name) == 0) {
      std::vector<std::string> names;
      std::ranges::transform(outputs, std::back_inserter(names), &Feature::name);
      throw Error(ErrorCode::invalid_input, "The model has no output {:?}. {}", name, suggest(name, names));
    }
    try {
      parse_npy(MappedFile(file).bytes());
    } catch (const Error& error) {
      throw Error(ErrorCode::invalid_input, "Output {:?}: {}", name, error.what());
    }
  }
}

}  // namespace

LaunchResult run_samples(LoadedModel& model, const LaunchRequest& request) {
  const bool scores = !request.expected_outputs.empty();
  const std::size_t count = scores ? request.expected_outputs.size() : count_samples(request);
  Scorer scorer(request);
  LaunchResult result;
  for (std::size_t index = 0; index < count; ++index) {
    Sample sample = make_sample(request, index);
    std::vector<NamedTensor> outputs;
    try {
      model.set_inputs(std::move(sample.values));
      model.predict();
      outputs = model.outputs();
    } catch (const Error& error) {
      // Only the first made-up sample is known to suit the model, so the other side gets those that ran.
      if (index > 0 && !scores && request.sample_inputs.empty()) break;
      throw Error(error.code(), "{}{}",
                  count > 1 ? fmt::format("With sample {} of {}: ", index + 1, count) : "", error.what());
    }
    if (request.outputs_directory)
      result.sample_outputs.push_back(save_sample(outputs, index, *request.outputs_directory));
    if (scores) scorer.add(outputs, request.expected_outputs[index], sample);
    if (const std::optional<Overflow> overflow = first_overflow_in(model.readings());
        overflow && !result.first_overflow)
      result.first_overflow = *overflow;
  }
  result.accuracy = scorer.results();
  return result;
}

void check_samples(const LaunchRequest& request) {
  for (std::size_t index = 0; index < request.sample_inputs.size(); ++index) {
    try {
      check_sample(request, index);
    } catch (const Error& error) {
      const Omittable<std::string>& name = request.job.dataset.value().at(index).name;
      throw Error(ErrorCode::invalid_input, "Sample {}: {}",
                  name ? fmt::format("{:?}", *name) : std::to_string(index + 1), error.what());
    }
  }
}

}  // namespace aneprof
