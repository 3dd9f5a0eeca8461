#include "server/models/prediction_score.hpp"

#include <algorithm>
#include <map>

#include "core/gates/model_gates.hpp"

namespace aneprof {
namespace {

// Returns null unless the prediction has every op that was measured, which shows that it is of the same
// graph.
std::optional<Agreement> agreement_of(const std::vector<OperationResult>& measured,
                                      const Fallback& prediction) {
  std::map<std::pair<std::string_view, std::string_view>, const FallbackOperation*> predicted;
  for (const FallbackOperation& op : prediction.operations.value()) {
    predicted[{op.name, op.type}] = &op;
  }
  Agreement agreement{.chip = prediction.chip.value()};
  for (const OperationResult& op : measured) {
    if (!op.device || op.name.empty()) continue;
    const auto twin = predicted.find({op.name, op.type});
    if (twin == predicted.end()) return std::nullopt;
    const bool is_supported =
        std::ranges::count(op.supported_devices.value_or(std::vector{*op.device}), Device::ane) > 0;
    ++agreement.compared;
    agreement.same_support += static_cast<int>(twin->second->ane_supported == is_supported);
    agreement.same_device +=
        static_cast<int>((twin->second->device == Device::ane) == (op.device == Device::ane));
  }
  return agreement.compared > 0 ? std::optional(agreement) : std::nullopt;
}

// Takes a system's name such as "iOS 26.5.2" or "iPadOS 18.1".
Omittable<OperatingSystem> system_named(const std::string& text) {
  const std::size_t digits = text.find_first_of("0123456789");
  if (digits == std::string::npos) return std::nullopt;
  const auto system =
      enum_named<OperatingSystem>((text.starts_with("macOS") ? "macos" : "ios") + text.substr(digits, 2));
  return system ? Omittable<OperatingSystem>(*system) : std::nullopt;
}

}  // namespace

Omittable<ScoredPrediction> score_prediction(const std::string& model_name, const JobResult& result,
                                             const ImportQuery& given, ModelLibrary& models,
                                             FallbackAnalyser& fallbacks,
                                             std::vector<std::string>& warnings) {
  constexpr std::int64_t most_tried = 5;
  const Measurement& measurement = result.measurements.at(0);
  const auto give_up = [&](std::string_view reason) {
    warnings.push_back(fmt::format("Our prediction was not scored against it. {}", reason));
    return std::nullopt;
  };
  if (!measurement.operations || !allows_neural_engine(measurement.compute_units))
    return give_up("That takes the ops of an ML Program, with a setting that allows the Neural Engine.");
  const std::optional<Chip> chip =
      given.chip ? std::optional<Chip>(given.chip) : chip_of_device(result.machine.name);
  if (!chip)
    return give_up(fmt::format("The chip of {:?} is not known. Give `chip` (--chip).", result.machine.name));
  for (const Digest& id :
       given.model ? std::vector{*given.model} : models.ids_named(model_name, most_tried)) {
    const ModelDescription model = models.get(id);
    if (!has_predictable_ops(model)) continue;
    const Fallback prediction =
        fallbacks.predict(model, {.chip = *chip, .os = system_named(result.machine.os_build)});
    if (const std::optional<Agreement> agreement = agreement_of(*measurement.operations, prediction))
      return ScoredPrediction{.model = {.id = id, .name = model.name}, .agreement = *agreement};
  }
  if (given.model)
    throw Error(ErrorCode::invalid_request,
                "The model that was given lacks ops that the report has, so the report is of another. "
                "Nothing was imported.");
  return give_up(fmt::format("No stored model called {:?} has its ops. Give `model` (--model).", model_name));
}

}  // namespace aneprof
