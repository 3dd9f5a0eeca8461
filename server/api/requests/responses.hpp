#pragma once

#include <exception>
#include <string>

#include "core/documents/batch.hpp"
#include "core/json/json_text.hpp"
#include "core/values/error.hpp"
#include "server/http/message.hpp"

namespace aneprof {

Response typed_response(Status status, const std::string& content_type, std::string body);

template <class Document>
Response json_response(Status status, const Document& document) {
  return typed_response(status, "application/json", to_json_text(document) + '\n');
}

Response file_response(Descriptor file);
Response report_response(std::string_view format, const Batch& batch);

// A 405 has to list the methods that the route does take.
class WrongMethod : public Error {
 public:
  WrongMethod(const Request& request, std::string allowed)
      : Error(ErrorCode::method_not_allowed, "{:?} takes {}, and not {:?}.", request.path, allowed,
              request.method),
        allowed_(std::move(allowed)) {}
  const std::string& allowed() const { return allowed_; }

 private:
  std::string allowed_;
};

// This is the only place that turns an exception into a status and a problem document.
Response problem_response(const std::exception& exception, const std::string& request_id);

}  // namespace aneprof
