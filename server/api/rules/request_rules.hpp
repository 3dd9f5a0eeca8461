#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace aneprof {

class SchemaLibrary;

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// Validates requests against schemas/. The body and query checks return JSON with the defaults filled in.
class RequestRules {
 public:
  explicit RequestRules(int max_json_depth);
  ~RequestRules();

  const SchemaLibrary& library() const { return *library_; }

  std::string check_body(std::string_view body, const std::string& schema_file) const;

  // Returns the body with whitespace and key order normalised, and with no defaults added.
  std::string canonical_form(std::string_view body) const;
  // `path` is the route's pattern, such as /v1/jobs/{id}.
  std::string check_query(const NamedValues& query, std::string_view method, std::string_view path) const;
  // Throws if a header that the route declares has a value that it does not allow.
  void check_headers(const NamedValues& headers, std::string_view method, std::string_view path) const;

 private:
  int max_json_depth_;
  std::unique_ptr<const SchemaLibrary> library_;
};

}  // namespace aneprof
