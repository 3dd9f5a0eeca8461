#pragma once

#include <optional>
#include <string>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// From ANEPROF_DASHBOARD_URL, for readers who reach the daemon by another name. Throws if that is no URL.
std::optional<std::string> chosen_dashboard();

// The addresses of the dashboard's views, as clients/web/src/route.ts reads them.
class DashboardLinks {
 public:
  explicit DashboardLinks(const DaemonClient& daemon);

  std::string job(const std::string& id) const;
  // That of the batch, or of its only job, or else the list of jobs.
  std::string batch(const Batch& batch) const;
  std::string prediction(const Fallback& fallback) const;
  std::string comparison(const std::string& base_job, const std::string& candidate_job) const;
  std::string history(const QueryParameters& filters) const;

 private:
  std::string root_;
};

// The last line of a text report.
std::string link_text(const std::string& url);
std::string link_markdown(const std::string& url);

}  // namespace aneprof
