#pragma once

#include <optional>
#include <string>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// Reads ANEPROF_DASHBOARD_URL, which is for readers who reach the daemon by another name. Throws if the value
// is not a URL.
std::optional<std::string> chosen_dashboard();

// Builds the URLs of the dashboard's views, as clients/web/src/route.ts reads them.
class DashboardLinks {
 public:
  explicit DashboardLinks(const DaemonClient& daemon);

  std::string job(const std::string& id) const;
  // Links to the batch if it has an id, or else to its only job, or else to the list of jobs.
  std::string batch(const Batch& batch) const;
  std::string prediction(const Fallback& fallback) const;
  std::string comparison(const std::string& base_job, const std::string& candidate_job) const;
  std::string history(const QueryParameters& filters) const;

 private:
  std::string root_;
};

// Returns the last line of a text report.
std::string link_text(const std::string& url);
std::string link_markdown(const std::string& url);

}  // namespace aneprof
