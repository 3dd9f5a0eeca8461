// Stands in for an ONNX Runtime that has the Core ML provider. It passes every call on to the real library,
// notes the provider's options in $PROVIDER_LOG, and claims in the profiler's trace that Core ML took each
// Relu.
#include <dlfcn.h>
#include <nlohmann/json.hpp>
#include <onnxruntime_c_api.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

const OrtApiBase& real_base() {
  void* entry = ::dlsym(::dlopen(ONNXRUNTIME_LIBRARY, RTLD_NOW | RTLD_LOCAL), "OrtGetApiBase");
  return *reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
}

bool& has_provider() {
  static bool was_added = false;
  return was_added;
}

OrtStatus* list_providers(char*** names, int* count) noexcept {
  static std::array<char, 24> name = {"CoreMLExecutionProvider"};
  static char* first = name.data();
  *names = &first;
  *count = 1;
  return nullptr;
}

OrtStatus* add_provider(OrtSessionOptions* /*options*/, const char* name, const char* const* keys,
                        const char* const* values, std::size_t count) noexcept try {
  nlohmann::json options = {{"name", name}};
  for (std::size_t index = 0; index < count; ++index) {
    options[keys[index]] = values[index];
  }
  if (const char* log = std::getenv("PROVIDER_LOG")) std::ofstream(log, std::ios::app) << options << '\n';
  has_provider() = true;
  return nullptr;
} catch (...) {
  std::abort();
}

OrtStatus* end_profiling(OrtSession* session, OrtAllocator* allocator, char** path) noexcept try {
  OrtStatus* status = real_base().GetApi(ORT_API_VERSION)->SessionEndProfiling(session, allocator, path);
  if (status != nullptr || !has_provider()) return status;
  nlohmann::json trace = nlohmann::json::parse(std::ifstream(*path));
  for (nlohmann::json& event : trace) {
    if (event["args"].value("op_name", "") == "Relu") event["args"]["provider"] = "CoreMLExecutionProvider";
  }
  std::ofstream(*path) << trace;
  return nullptr;
} catch (...) {
  std::abort();
}

const OrtApi* altered_api(std::uint32_t version) noexcept {
  static OrtApi api = *real_base().GetApi(version);
  api.GetAvailableProviders = list_providers;
  api.ReleaseAvailableProviders = [](char** /*names*/, int /*count*/) noexcept -> OrtStatus* {
    return nullptr;
  };
  api.SessionOptionsAppendExecutionProvider = add_provider;
  api.SessionEndProfiling = end_profiling;
  return &api;
}

}  // namespace

const OrtApiBase* OrtGetApiBase() noexcept {
  static const OrtApiBase base = {.GetApi = altered_api,
                                  .GetVersionString = []() noexcept { return "stand-in"; }};
  return &base;
}
