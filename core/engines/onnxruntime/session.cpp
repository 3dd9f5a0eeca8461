#include "core/engines/onnxruntime/session.hpp"

#include <dlfcn.h>
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <regex>

#include "core/engines/onnxruntime/lowering/lowered_names.hpp"
#include "core/system/packaged_file.hpp"

namespace aneprof {
namespace {

const Ort::Env& environment() {
  // The environment is never destroyed, because the library's own statics may already be gone at exit.
  static const auto* const instance = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "aneprof");
  return *instance;
}

const char* providers_name_of(ComputeUnits units) {
  if (units == ComputeUnits::cpu_and_gpu) return "CPUAndGPU";
  return units == ComputeUnits::cpu_and_neural_engine ? "CPUAndNeuralEngine" : "ALL";
}

Ort::SessionOptions session_options(const SessionSettings& settings) {
  Ort::SessionOptions options;
  if (settings.threads) options.SetIntraOpNumThreads(*settings.threads);
  if (settings.idles_at_once) options.AddConfigEntry("session.force_spinning_stop", "1");
  if (settings.is_brief) options.AddConfigEntry("session.disable_prepacking", "1");
  if (!settings.trace_prefix.empty()) options.EnableProfiling(settings.trace_prefix.c_str());
  options.SetGraphOptimizationLevel(settings.optimise_into.empty() && !settings.core_ml ? ORT_DISABLE_ALL
                                                                                        : ORT_ENABLE_ALL);
  // The provider's default format is the older one, whose ops are fewer.
  if (settings.core_ml)
    options.AppendExecutionProvider("CoreML",
                                    {{"ModelFormat", "MLProgram"},
                                     {"MLComputeUnits", providers_name_of(settings.core_ml->compute_units)},
                                     {"ModelCacheDirectory", settings.core_ml->cache}});
  // Pad_Fusion would move zeros into an average pool's own padding, which the runtime miscounts.
  if (settings.is_lowered) options.AddConfigEntry("optimization.disable_specified_optimizers", "Pad_Fusion");
  if (!settings.optimise_into.empty()) {
    options.SetOptimizedModelFilePath(settings.optimise_into.c_str());
    // The weights go into a separate file, because a protobuf file cannot exceed 2 GB.
    options.AddConfigEntry("session.optimized_model_external_initializers_file_name", "optimised.weights");
  }
  return options;
}

// Strips the scratch path, source location and C++ signature that bury the cause in ONNX Runtime's messages.
std::string cause_of(const Ort::Exception& exception) {
  constexpr std::size_t longest = 2000;
  static const std::regex noise(
      R"(Load model from .*? failed:|/\S+\.(cc|h):\d+ [^(]*\(.*?\)( const)? |\s+$)");
  return std::regex_replace(std::string(exception.what()).substr(0, longest), noise, "");
}

std::vector<const char*> c_strings(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  std::ranges::transform(names, std::back_inserter(pointers), &std::string::c_str);
  return pointers;
}

class OnnxSession : public Session {
 public:
  OnnxSession(const std::filesystem::path& model, const SessionSettings& settings)
      : is_lowered_(settings.is_lowered),
        session_(environment(), model.c_str(), session_options(settings)),
        input_names_(session_.GetInputNames()),
        output_names_(session_.GetOutputNames()),
        input_pointers_(c_strings(input_names_)),
        output_pointers_(c_strings(output_names_)) {}

  void set_inputs(InputValues values) override {
    if (!values.texts.empty()) {
      throw Error(ErrorCode::invalid_input, "The onnxruntime engine cannot supply text, which {:?} takes.",
                  values.texts.begin()->first);
    }
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    for (std::size_t index = 0; index < input_names_.size(); ++index) {
      const bool is_state = is_lowered_ && input_names_[index].ends_with(state_suffix);
      const bool is_first_time = index == input_values_.size();
      if (is_state && !is_first_time) continue;
      // A value points into its tensor, which stays in place because the map holds it.
      Tensor& tensor =
          input_tensors_
              .insert_or_assign(index, is_state ? start_state(index) : take_input(index, values.tensors))
              .first->second;
      if (is_first_time) input_values_.emplace_back(nullptr);
      const auto type = static_cast<ONNXTensorElementDataType>(facts_of(tensor.type()).onnx_code);
      input_values_[index] = Ort::Value::CreateTensor(memory, tensor.data(), tensor.bytes().size(),
                                                      tensor.shape().data(), tensor.shape().size(), type);
    }
  }

  void predict() override try {
    output_values_.clear();
    output_values_ = session_.Run(run_options_, input_pointers_.data(), input_values_.data(),
                                  input_values_.size(), output_pointers_.data(), output_pointers_.size());
    for (const auto& [input, output] : states_) {
      input_values_[input] = std::move(output_values_[output]);
    }
  } catch (const Ort::Exception& exception) {
    throw Error(ErrorCode::predict_failed,
                "ONNX Runtime could not run the model on these inputs. It said: {}", cause_of(exception));
  }

  std::vector<NamedTensor> outputs() override {
    std::vector<NamedTensor> tensors;
    for (std::size_t index = 0; index < output_values_.size(); ++index) {
      const Ort::Value& value = output_values_[index];
      if (value == nullptr || !value.HasValue() || !value.IsTensor()) continue;
      const auto info = value.GetTensorTypeAndShapeInfo();
      const DataType type = data_type_from_onnx(info.GetElementType());
      if (facts_of(type).bits < 8) continue;
      const auto* data = static_cast<const char*>(value.GetTensorRawData());
      std::string bytes(data, data + byte_count(type, info.GetShape()));
      const std::string& name = output_names_[index];
      tensors.push_back({.name = is_lowered_ && name.ends_with(output_suffix) ? owner_of_value(name) : name,
                         .tensor = Tensor(type, info.GetShape(), std::move(bytes))});
    }
    return tensors;
  }

  std::filesystem::path finish_trace() override {
    return session_.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get();
  }

 private:
  DataType input_type(std::size_t index) const {
    return data_type_from_onnx(session_.GetInputTypeInfo(index).GetTensorTypeAndShapeInfo().GetElementType());
  }

  Tensor take_input(std::size_t index, std::vector<NamedTensor>& inputs) const {
    const auto given = std::ranges::find(inputs, input_names_[index], &NamedTensor::name);
    if (given == inputs.end())
      throw Error(ErrorCode::invalid_model, "The model reads {:?}, which is not among its declared inputs.",
                  input_names_[index]);
    return std::move(given->tensor).converted_to(input_type(index));
  }

  // As in Core ML, a state starts as zeros.
  Tensor start_state(std::size_t index) {
    const auto next = std::ranges::find(output_names_,
                                        owner_of_value(input_names_[index]) + std::string(next_state_suffix));
    if (next != output_names_.end()) states_.emplace_back(index, next - output_names_.begin());
    const Shape shape = session_.GetInputTypeInfo(index).GetTensorTypeAndShapeInfo().GetShape();
    return {input_type(index), shape, std::string(byte_count(input_type(index), shape), '\0')};
  }

  bool is_lowered_;
  // Each pair holds the indices of the input that carries a state and of the output that replaces it.
  std::vector<std::pair<std::size_t, std::size_t>> states_;
  Ort::Session session_;
  Ort::RunOptions run_options_;
  std::vector<std::string> input_names_;
  std::vector<std::string> output_names_;
  std::vector<const char*> input_pointers_;
  std::vector<const char*> output_pointers_;
  std::map<std::size_t, Tensor> input_tensors_;
  std::vector<Ort::Value> input_values_;
  std::vector<Ort::Value> output_values_;
};

}  // namespace

std::string load_onnxruntime() {
  // Microsoft's recent builds would otherwise send telemetry about each model that is loaded.
  ::setenv("ORT_DISABLE_TELEMETRY", "1", 0);
  void* library = ::dlopen(packaged_copy_of(ONNXRUNTIME_LIBRARY).value_or(ONNXRUNTIME_LIBRARY).c_str(),
                           RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : ::dlsym(library, "OrtGetApiBase");
  if (entry == nullptr)
    throw Error(ErrorCode::engine_unavailable, "ONNX Runtime did not load: {}", ::dlerror());

  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  const OrtApi* api = base->GetApi(ORT_API_VERSION);
  if (api == nullptr) {
    throw Error(ErrorCode::engine_unavailable,
                "ONNX Runtime {} is older than the one aneprof was built with. Build aneprof again.",
                base->GetVersionString());
  }
  Ort::InitApi(api);
  environment();
  return base->GetVersionString();
}

bool has_core_ml_provider() {
  return std::ranges::count(Ort::GetAvailableProviders(), core_ml_provider_name) > 0;
}

std::unique_ptr<Session> open_session(const std::filesystem::path& model, const SessionSettings& settings) {
  try {
    return std::make_unique<OnnxSession>(model, settings);
  } catch (const Ort::Exception& exception) {
    throw Error(ErrorCode::load_failed, "ONNX Runtime could not load the model. It said: {}",
                cause_of(exception));
  }
}

}  // namespace aneprof
