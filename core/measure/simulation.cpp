#include "core/measure/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/check/run_check.hpp"
#include "core/documents/rewrite.hpp"
#include "core/engines/registry.hpp"
#include "core/measure/inputs.hpp"
#include "core/measure/output_score.hpp"
#include "core/measure/shared_inputs.hpp"

namespace aneprof {
namespace {

constexpr auto hard_cases = std::to_array<std::pair<HardCase, const char*>>(
    {{HardCase::padded_left, "inputs that are padded on the left"}, {HardCase::silence, "inputs of zeros"}});

std::string title_of_sample(const Sample& sample, bool is_real) {
  if (is_real) return "your inputs";
  return sample.is_padded ? "made-up inputs with padding" : "made-up inputs";
}

bool has_nan(const Tensor& tensor) {
  bool has_one = false;
  tensor.for_each_value([&](double value) { has_one = has_one || std::isnan(value); });
  return has_one;
}

void judge_outputs(const std::vector<NamedTensor>& right, const std::vector<NamedTensor>& got,
                   SimulatedSample& sample) {
  for (std::size_t index = 0; index < got.size(); ++index) {
    const auto& [name, tensor] = got[index];
    // A label or an index flips with the least change of the scores behind it.
    if (!is_floating(tensor.type())) continue;
    OutputScore score(name, FeatureKind::tensor);
    score.add(tensor, right.at(index).tensor, false);
    const OutputAccuracy accuracy = score.result();
    if (accuracy.nan_count > 0 || accuracy.new_non_finite_count) {
      sample.harm = fmt::format("The output {:?} then has {} values.", name,
                                accuracy.nan_count > 0 ? "NaN" : "infinite");
      sample.has_non_finite_outputs = true;
      sample.is_wrong_in_float32_too = has_nan(right[index].tensor);
      return;
    }
    if (sample.harm.empty() && accuracy.snr_db && *accuracy.snr_db < usual_least_snr_db)
      sample.harm = fmt::format("The output {:?} is then only {:.1f} dB from its values in float32.", name,
                                *accuracy.snr_db);
  }
}

// Many a sound model is undefined for zeros, and its few tiny outputs for them have no precision to lose.
void excuse_silence(HardCase hard_case, SimulatedSample& sample) {
  if (hard_case == HardCase::silence && (sample.is_wrong_in_float32_too || !sample.has_non_finite_outputs))
    sample.harm.clear();
}

void predict_on(LoadedModel& model, const Sample& sample) {
  model.set_inputs(sample.values);
  model.predict();
}

}  // namespace

LaunchResult simulate_numbers(const LaunchRequest& request, const SimulationHooks& hooks) {
  const CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
  const ModelFlow stages = flow_of(model, request.job.function);
  const OpOrigins origins = find_op_origins(stages, request.model_path);
  RunCheck check(stages, origins, request);

  const std::unique_ptr<Engine> engine = start_engine(request.engine);
  const auto load = [&](LaunchKind kind) {
    LaunchRequest loading = request;
    loading.kind = kind;
    std::unique_ptr<LoadedModel> loaded =
        engine->load_probed(loading, std::bind_front(&RunCheck::probes_of, &check));
    return hooks.surround ? hooks.surround(std::move(loaded), kind) : std::move(loaded);
  };
  const std::unique_ptr<LoadedModel> wide = load(LaunchKind::reference);
  const std::unique_ptr<LoadedModel> rounded = load(LaunchKind::accuracy);

  const LaunchRequest& source = hooks.sample_source != nullptr ? *hooks.sample_source : request;
  const bool is_real = !source.sample_inputs.empty() ||
                       std::ranges::all_of(plan_shared_inputs(source).plans,
                                           [](const InputPlan& plan) { return plan.file.has_value(); });
  const std::size_t usual_count = count_samples(source);
  LaunchResult result{.simulated_samples = 0};
  for (std::size_t index = 0; index < usual_count + (is_real ? 0 : hard_cases.size()); ++index) {
    const bool is_usual = index < usual_count;
    const std::optional<Sample> sample =
        is_usual ? make_sample(source, index)
                 : make_hard_sample(source, hard_cases.at(index - usual_count).first);
    if (!sample) continue;
    try {
      predict_on(*wide, *sample);
      predict_on(*rounded, *sample);
    } catch (const Error&) {
      // Only the first made-up sample is known to suit the model.
      if (index == 0 || is_real) throw;
      continue;
    }
    if (is_usual && hooks.observe) hooks.observe(index, *sample, *wide, *rounded);
    SimulatedSample simulated{
        .title = is_usual ? title_of_sample(*sample, is_real) : hard_cases.at(index - usual_count).second,
        .wide = wide->readings(),
        .rounded = rounded->readings()};
    judge_outputs(wide->outputs(), rounded->outputs(), simulated);
    if (!is_usual) excuse_silence(hard_cases.at(index - usual_count).first, simulated);
    check.add(simulated);
    ++*result.simulated_samples;
  }
  result.findings = std::move(check).finish(is_real);
  offer_rewrites(result.findings, request.model);
  return result;
}

}  // namespace aneprof
