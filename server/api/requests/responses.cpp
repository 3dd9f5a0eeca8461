#include "server/api/requests/responses.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cctype>

#include "core/documents/lab/problem.hpp"
#include "core/report/report_formats.hpp"

namespace aneprof {
namespace {

Status status_of(ErrorCode code) {
  using enum ErrorCode;
  switch (code) {
    case bad_request:
    case invalid_json:
    case invalid_request:
    case digest_mismatch: return Status::bad_request;
    case unauthorized: return Status::unauthorized;
    case conflict: return Status::conflict;
    case forbidden: return Status::forbidden;
    case not_found: return Status::not_found;
    case method_not_allowed: return Status::method_not_allowed;
    case too_large: return Status::content_too_large;
    case headers_too_large: return Status::header_fields_too_large;
    case queue_full: return Status::too_many_requests;
    case too_many_connections:
    case too_many_subscribers:
    case draining:
    case store_unavailable:
    case shutting_down: return Status::service_unavailable;
    case disk_full: return Status::insufficient_storage;
    case worker_garbled:
    case internal: return Status::internal_server_error;
    // The request was well formed, but its model or its inputs cannot be used.
    default: return Status::unprocessable_content;
  }
}

std::string title_of(std::string code) {
  std::ranges::replace(code, '_', ' ');
  code.front() = static_cast<char>(std::toupper(code.front()));
  return code;
}

}  // namespace

Response typed_response(Status status, const std::string& content_type, std::string body) {
  return {.status = status, .headers = {{"Content-Type", content_type}}, .body = std::move(body)};
}

Response file_response(Descriptor file) {
  Response response = typed_response(Status::ok, "application/octet-stream", "");
  response.file = std::make_shared<const Descriptor>(std::move(file));
  return response;
}

Response report_response(std::string_view format, const Batch& batch) {
  const ReportFormat& report = report_format(format);
  return typed_response(Status::ok, std::string(report.content_type), report.render(batch));
}

Response problem_response(const std::exception& exception, const std::string& request_id) {
  const Failure failure = to_failure(exception);
  const Status status = status_of(Error(failure).code());
  if (status == Status::internal_server_error)
    spdlog::error("Request {} failed: {:?}", request_id, failure.detail);
  const Problem problem{.type = "urn:aneprof:problem:" + failure.code,
                        .title = title_of(failure.code),
                        .status = static_cast<int>(status),
                        .detail = failure.detail,
                        .code = failure.code};
  Response response = typed_response(status, "application/problem+json", to_json_text(problem) + '\n');
  if (status == Status::too_many_requests || status == Status::service_unavailable) {
    response.headers["Retry-After"] = "5";
  }
  if (status == Status::unauthorized) response.headers["WWW-Authenticate"] = R"(Bearer realm="aneprof")";
  if (const auto* wrong = dynamic_cast<const WrongMethod*>(&exception))
    response.headers["Allow"] = wrong->allowed();
  return response;
}

}  // namespace aneprof
