#include "server/api/requests/responses.hpp"
#include "server/api/routes/embedded_files.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

// Trusted Types are required and no policy is allowed, so the browser refuses any string as HTML, and users'
// text cannot become markup.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

Response dashboard_file(const std::string& name, const std::string& content_type) {
  Response response = typed_response(Status::ok, content_type, std::string(dashboard_files().at(name)));
  response.headers["Content-Security-Policy"] = content_security_policy;
  response.headers["Referrer-Policy"] = "no-referrer";
  // A browser must not use an old cached script after the daemon is upgraded.
  response.headers["Cache-Control"] = "no-cache";
  return response;
}

}  // namespace

Reply get_dashboard(const Call& /*call*/) {
  return dashboard_file("index.html", "text/html; charset=utf-8");
}

Reply get_dashboard_asset(const Call& call) {
  static const std::map<std::string, std::string> content_types = {
      {"main.js", "text/javascript; charset=utf-8"},
      {"main.css", "text/css; charset=utf-8"},
      {"icon.svg", "image/svg+xml"}};
  const auto asset = content_types.find(call.path_parameter);
  if (asset == content_types.end())
    throw Error(ErrorCode::not_found, "The dashboard has no file {:?}.", call.path_parameter);
  return dashboard_file(asset->first, asset->second);
}

Reply get_agent_guide(const Call& /*call*/) {
  return typed_response(Status::ok, "text/plain; charset=utf-8", std::string(agent_guide().at("llms.txt")));
}

}  // namespace aneprof
