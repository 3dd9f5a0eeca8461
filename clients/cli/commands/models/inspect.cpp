#include <fmt/ranges.h>

#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/model_text.hpp"

namespace aneprof {
namespace {

struct InspectOptions : ClientOptions {
  std::vector<std::string> paths;
};

void add_inspect_flags(CLI::App& app, InspectOptions& options) {
  app.add_option("path", options.paths, "Models, or folders of them")->required();
}

ExitStatus run_inspect(const InspectOptions& options) {
  const LocalModels found = find_models(options.paths);
  DaemonClient daemon = connect_to_daemon(options);
  const Uploads uploads = upload_models(daemon, found);
  std::vector<std::string> sections;
  std::ranges::transform(uploads.models, std::back_inserter(sections), model_text);
  if (!sections.empty())
    print_document(options, ModelList{.models = uploads.models}, fmt::to_string(fmt::join(sections, "\n")));
  return uploads.status;
}

}  // namespace

void add_inspect_command(CommandGroup& commands) {
  commands.add("inspect", "Describe a model without running it", run_inspect, add_inspect_flags);
}

}  // namespace aneprof
