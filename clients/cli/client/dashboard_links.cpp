#include "clients/cli/client/dashboard_links.hpp"

#include <fmt/format.h>

#include "clients/cli/local/environment.hpp"

namespace aneprof {
namespace {

// A link is posted in public, so it leaves out any password for a proxy.
std::string views_under(const std::string& url) {
  const std::optional<WebAddress> address =
      parse_web_address(url.find("://") == std::string::npos ? "http://" + url : url);
  if (!address) throw Error(ErrorCode::invalid_request, "ANEPROF_DASHBOARD_URL takes an http or https URL.");
  std::string root = address->shown.substr(0, address->shown.find('#'));
  root.erase(root.find_last_not_of('/') + 1);
  return root + "/#";
}

}  // namespace

std::optional<std::string> chosen_dashboard() {
  const std::optional<std::string> url = environment_value("ANEPROF_DASHBOARD_URL");
  return url ? std::optional(views_under(*url)) : std::nullopt;
}

DashboardLinks::DashboardLinks(const DaemonClient& daemon)
    : root_(chosen_dashboard().value_or(views_under(daemon.url()))) {}

std::string DashboardLinks::job(const std::string& id) const {
  return fmt::format("{}/jobs/{}", root_, percent_encoded(id));
}

std::string DashboardLinks::batch(const Batch& batch) const {
  if (!batch.id.empty()) return fmt::format("{}/batches/{}", root_, percent_encoded(batch.id));
  return batch.jobs.size() == 1 ? job(batch.jobs.front().id) : root_ + "/jobs";
}

std::string DashboardLinks::prediction(const Fallback& fallback) const {
  QueryParameters query = {{"chip", name_of(fallback.chip.value_or(default_chip))},
                           {"name", fallback.model.name}};
  if (fallback.function) query["function"] = *fallback.function;
  return with_query(fmt::format("{}/models/{}", root_, fallback.model.id.text()), query);
}

std::string DashboardLinks::comparison(const std::string& base_job, const std::string& candidate_job) const {
  return with_query(root_ + "/compare", {{"base", base_job}, {"candidate", candidate_job}});
}

std::string DashboardLinks::history(const QueryParameters& filters) const {
  return with_query(root_ + "/history", filters);
}

std::string link_text(const std::string& url) {
  return fmt::format("Dashboard: {}\n", url);
}

std::string link_markdown(const std::string& url) {
  return fmt::format("\n[Open in the dashboard](<{}>)\n", url);
}

}  // namespace aneprof
