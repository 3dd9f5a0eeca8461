#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <string>
#include <vector>

#include "clients/cli/client/client_options.hpp"
#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof {

// Holds one tool call's validated arguments, and its own connection to the daemon.
class ToolCall {
 public:
  ToolCall(const ClientOptions& options, nlohmann::json arguments, const std::atomic<bool>& is_abandoned);

  const nlohmann::json& arguments() const { return arguments_; }
  // Returns an empty string if the argument was not given.
  std::string text(const std::string& name) const { return arguments_.value(name, ""); }
  DaemonClient& daemon() { return daemon_; }
  DashboardLinks links() const { return DashboardLinks(daemon_); }

  // Uploads the model that the argument `name` refers to.
  ModelDescription upload(const std::string& name, Sending sending = Sending::whole_model);
  // Builds a request from the arguments that match its fields, and uploads the inputs' files.
  JobRequest job_request(JobKind kind, const ModelDescription& model);
  std::string submit(const JobRequest& request);
  // Returns the job when it ends or when `wait_s` is up. If the caller has given up by then, cancels the jobs
  // that this call submitted, because the caller will never learn their ids.
  Job wait_for(const std::string& id);
  Batch wait_for(const Batch& batch);
  Batch run(const BatchRequest& request);

 private:
  // Gives each input that has a `file` its `blob`, and returns the inputs.
  nlohmann::json& upload_inputs(nlohmann::json& inputs);

  Stopwatch since_start_;
  nlohmann::json arguments_;
  const std::atomic<bool>& is_abandoned_;
  DaemonClient daemon_;
  std::vector<std::string> submitted_;
};

}  // namespace aneprof
