#include <algorithm>

#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/local/embedded_files.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/text/diagnosis_text.hpp"
#include "core/report/text/machine_text.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

struct DoctorOptions : ClientOptions {
  // Only the request's choice of machine (`on`) is set.
  JobRequest request;
};

void add_doctor_flags(CLI::App& app, DoctorOptions& options) {
  add_machine_option(app, options.request);
}

namespace fs = std::filesystem;

Uploads upload_built_in_model(DaemonClient& daemon) {
  const TemporaryDirectory directory(fs::temp_directory_path());
  const fs::path package = directory.path() / "ane-check.mlpackage";
  for (const auto& [path, bytes] : doctor_model_files()) {
    fs::create_directories((package / path).parent_path());
    write_file(package / path, bytes);
  }
  return upload_models(daemon, scan_for_models(package));
}

// The doctor runs as a job, because what matters is what the daemon's workers can do, not this terminal.
ExitStatus run_doctor(const DoctorOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  const Uploads uploads = upload_built_in_model(daemon);
  JobBatch batch(daemon, uploads.status);
  catch_interrupts();
  batch.submit({.kind = JobKind::doctor, .on = options.request.on}, uploads.models);
  batch.wait();
  if (is_interrupted()) return ExitStatus::interrupted;
  if (batch.jobs().empty()) return batch.status();

  const Job& job = batch.jobs().front();
  if (!job.result || !job.result->diagnosis) {
    if (job.error) report_fault(Error(*job.error));
    return batch.status();
  }
  const Diagnosis& diagnosis = *job.result->diagnosis;
  print_result(options.json ? to_json_text(diagnosis) + '\n'
                            : machine_text(diagnosis.machine) + '\n' + diagnosis_text(diagnosis));
  const bool any_failed = std::ranges::count(diagnosis.checks, CheckStatus::failed, &Check::status) > 0;
  return any_failed ? ExitStatus::job_failed : batch.status();
}

}  // namespace

void add_doctor_command(CommandGroup& commands) {
  commands.add("doctor", "Check that the daemon's machine can give reliable measurements", run_doctor,
               add_doctor_flags);
}

}  // namespace aneprof
