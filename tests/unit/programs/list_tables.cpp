#include <nlohmann/json.hpp>

#include "clients/cli/terminal/exit_status.hpp"
#include "core/bundle/foreign_formats.hpp"
#include "core/bundle/wrapper_formats.hpp"
#include "core/documents/job_request.hpp"
#include "core/gates/budget_gates.hpp"
#include "server/api/router.hpp"

namespace aneprof {
namespace {

nlohmann::ordered_json list_tables() {
  nlohmann::ordered_json tables = {{"job_kinds", names_of(every<JobKind>())},
                                   {"error_codes", names_of(every<ErrorCode>())},
                                   {"budgets", budget_names()},
                                   {"warning_codes", names_of(every<WarningCode>())}};
  for (const Metric metric : every<Metric>()) {
    const MetricDefinition definition = definition_of(metric);
    tables["metrics"][name_of(metric)] = {{"title", definition.title},
                                          {"unit", name_of(definition.unit)},
                                          {"can_be_compared", definition.can_be_compared()},
                                          {"floor_percent", definition.floor_percent},
                                          {"floor_absolute", definition.floor_absolute}};
  }
  for (const ModelFormat format : every<ModelFormat>()) {
    tables["formats"][name_of(format)] = {{"is_folder", is_folder(format)}};
    if (const char* marker = definition_of(format).marker_file)
      tables["marker_files"][marker] = name_of(format);
    tables["runtime_titles"][runtime_of(format).engine] = runtime_of(format).title;
  }
  for (const WrapperFormat& format : wrapper_formats()) {
    tables["wrapper_formats"].push_back(format.extension);
  }
  for (const ForeignFormat& format : foreign_formats()) {
    tables["foreign_formats"][format.extension] = {format.kind, format.advice};
  }
  for (const ExitStatus status : every<ExitStatus>()) {
    tables["exit_statuses"][name_of(status)] = static_cast<int>(status);
  }
  for (const RouteAccess& route : list_routes()) {
    tables["routes"].push_back({{"method", route.method},
                                {"path", route.path},
                                {"scope", route.scope ? name_of(*route.scope) : ""}});
  }
  return tables;
}

}  // namespace
}  // namespace aneprof

// Prints the tables of the C++ code as JSON, for `./dev docs` and the tests.
int main() try {
  fmt::print("{}\n", aneprof::list_tables().dump());
  return 0;
} catch (const std::exception&) {
  return 1;
}
