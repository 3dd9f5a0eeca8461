#include "clients/cli/flags/filter_flags.hpp"

namespace aneprof {

void add_filter(CLI::App& app, QueryParameters& filters, const std::string& parameter,
                const std::string& meaning) {
  std::string flag = "--" + parameter;
  std::ranges::replace(flag, '_', '-');
  app.add_option_function<std::string>(
      flag, [&filters, parameter](const std::string& value) { filters[parameter] = value; }, meaning);
}

void add_shared_filters(CLI::App& app, QueryParameters& filters) {
  add_filter(app, filters, "project", "Only this project");
  add_filter(app, filters, "benchmark", "Only this benchmark");
  add_filter(app, filters, "branch", "Only this branch");
  add_filter(app, filters, "model", "Only the model with this name or id");
  add_filter(app, filters, "since", "Only from this time or date on, in UTC");
  add_filter(app, filters, "until", "Only before this time or date");
}

}  // namespace aneprof
