#pragma once

#include <nlohmann/json.hpp>

#include <atomic>
#include <string>
#include <vector>

#include "clients/cli/client/client_options.hpp"
#include "clients/cli/client/dashboard_links.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof {

// One call of a tool: its checked arguments, and a connection of its own.
class ToolCall {
 public:
  ToolCall(const ClientOptions& options, nlohmann::json arguments, const std::atomic<bool>& is_abandoned);

  const nlohmann::json& arguments() const { return arguments_; }
  // Empty if it was not given.
  std::string text(const std::string& name) const { return arguments_.value(name, ""); }
  DaemonClient& daemon() { return daemon_; }
  DashboardLinks links() const { return DashboardLinks(daemon_); }

  // The model that the argument names.
  ModelDescription upload(const std::string& name);
  // From the arguments that a job request has too. It uploads the inputs' files.
  JobRequest job_request(JobKind kind, const ModelDescription& model);
  std::string submit(const JobRequest& request);
  // The job as it stands when it ends, or when `wait_s` is up. If the caller has given up by then, it never
  // learns the ids of the jobs that it submitted, so those are canceled.
  Job wait_for(const std::string& id);

 private:
  Stopwatch since_start_;
  nlohmann::json arguments_;
  const std::atomic<bool>& is_abandoned_;
  DaemonClient daemon_;
  std::vector<std::string> submitted_;
};

}  // namespace aneprof
