#include "server/api/requests/request_log.hpp"

#include <spdlog/spdlog.h>

namespace aneprof {

void record_answer(const RequestTrace& trace, const Response& response, double seconds, Metrics& metrics) {
  const auto status = static_cast<int>(response.status);
  const std::string_view method = trace.method.empty() ? "-" : trace.method;
  const std::string_view route = trace.route.empty() ? "-" : trace.route;
  metrics.count_request(method, route, status, seconds);
  // Monitors poll these routes every few seconds, and would flood the log.
  if (response.status == Status::ok && (route == "/healthz" || route == "/metrics")) return;

  std::string about = trace.caller.empty() ? "" : " token=" + trace.caller;
  if (!trace.job.empty()) about += " job=" + trace.job;
  if (const auto made = response.headers.find("Location"); made != response.headers.end())
    about += " made=" + made->second;
  spdlog::info("Request {} {} {} {} {:.1f} ms{}", trace.id, method, route, status, seconds * 1000, about);
}

}  // namespace aneprof
