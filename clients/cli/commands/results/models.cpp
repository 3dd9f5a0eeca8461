#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/filter_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

struct ModelsOptions : ClientOptions {
  QueryParameters filters;
};

void add_models_flags(CLI::App& app, ModelsOptions& options) {
  app.add_option_function<std::string>(
      "search", [&options](const std::string& part) { options.filters["search"] = part; },
      "Only models with a name that contains this text, ignoring case");
  add_filter(app, options.filters, "limit", "The maximum number of models to list");
}

ExitStatus run_models(const ModelsOptions& options) {
  const ModelList list = connect_to_daemon(options).list_models(options.filters);
  Table table({Align::left, Align::left, Align::right, Align::left});
  table.add({"Name", "Format", "Size", "Id"});
  for (const ModelDescription& model : list.models) {
    table.add({model.name, name_of(model.format), bytes_text(model.size_bytes), model.id.text()});
  }
  print_document(options, list, list.models.empty() ? "No stored model matches.\n" : table.text());
  return ExitStatus::fine;
}

}  // namespace

void add_models_command(CommandGroup& commands) {
  commands.add("models", "List the stored models, or find one by a part of its name", run_models,
               add_models_flags);
}

}  // namespace aneprof
