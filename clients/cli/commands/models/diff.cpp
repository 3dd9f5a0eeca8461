#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/diff_text.hpp"

namespace aneprof {
namespace {

struct DiffOptions : ClientOptions {
  std::vector<std::string> paths;
  Omittable<Chip> chip;
  Omittable<std::string> function;
};

void add_diff_flags(CLI::App& app, DiffOptions& options) {
  app.add_option("base-and-candidate", options.paths, "The model before the change, and the model after it")
      ->required()
      ->expected(2);
  add_choice(app, "--chip", options.chip, "The chip for which to predict where the ops run. By default m4");
  add_field(app, "--function", options.function,
            "The function for which to predict where the ops run. The ops of every function are compared "
            "regardless");
}

ExitStatus run_diff(const DiffOptions& options) {
  // A mistyped path is reported before anything is sent.
  for (const std::string& path : options.paths) {
    find_models({path});
  }
  DaemonClient daemon = connect_to_daemon(options);
  const ModelDescription base = upload_one_model(daemon, options.paths.at(0));
  const ModelDescription candidate = upload_one_model(daemon, options.paths.at(1));
  QueryParameters query = {{"base", base.id.text()}};
  if (options.chip) query["chip"] = name_of(*options.chip);
  if (options.function) query["function"] = *options.function;
  ModelDiff diff = daemon.diff_models(candidate.id, query);
  diff.base.name = base.name;
  diff.candidate.name = candidate.name;
  print_document(options, diff, diff_text(diff));
  return ExitStatus::fine;
}

}  // namespace

void add_diff_command(CommandGroup& commands) {
  commands.add("diff",
               "Say how two models differ in their interface, graph and weights, without running them",
               run_diff, add_diff_flags);
}

}  // namespace aneprof
