#include "core/engines/coreml/private_analytics.hpp"

#include <nlohmann/json.hpp>

#include "core/engines/coreml/analytics.hpp"
#include "core/engines/coreml/configuration.hpp"
#include "core/engines/coreml/conventions.hpp"
#include "core/engines/objc/foundation.hpp"

namespace aneprof::coreml {
namespace {

using namespace objc;
using Json = nlohmann::json;

constexpr sel::Integer collect_analytics = 1;

Json to_json(Id value) {
  if (is_a(value, "NSString")) return to_text(value);
  if (is_a(value, "NSNumber")) return send(value, sel::double_value);
  Json json;
  if (is_a(value, "NSArray")) {
    for (const Object& element : to_vector(value)) {
      json.push_back(to_json(element));
    }
  } else if (is_a(value, "NSDictionary")) {
    for (const Object& key : to_vector(send(value, sel::all_keys))) {
      if (is_a(key, "NSString")) json[to_text(key)] = to_json(send(value, sel::object_for_key, key));
    }
  }
  return json;
}

Id that_answers(Id object, const Declaration& method) {
  if (responds_to(object, method)) return object;
  throw Error(ErrorCode::load_failed, "Core ML's private API stops at {} for this model on this macOS.",
              method.text());
}

}  // namespace

std::vector<OperationResult> read_private_analytics(const LaunchRequest& request) {
  const AutoreleasePool pool;
  const Object configuration = make_configuration(request);
  send(that_answers(configuration, sel::set_profiling_options), sel::set_profiling_options,
       collect_analytics);
  const Object model = load_model(request, configuration);
  const Object engine = send(that_answers(model, sel::engine_of_model), sel::engine_of_model);
  const Object library = send(that_answers(engine, sel::program_library), sel::program_library);
  Id error = nullptr;
  const Object analytics =
      send(that_answers(library, sel::segmentation_analytics), sel::segmentation_analytics, &error);
  if (analytics == nullptr)
    throw_refusal(ErrorCode::load_failed, "give its private analytics", error_text(error));

  std::vector<OperationResult> rows = read_analytics(to_json(analytics), function_that_runs(request));
  if (rows.empty())
    throw Error(ErrorCode::load_failed, "Core ML's private analytics hold no row that aneprof can read.");
  return rows;
}

}  // namespace aneprof::coreml
