#include <algorithm>

#include "core/documents/batch.hpp"
#include "core/documents/lab/queries.hpp"
#include "core/json/json_text.hpp"
#include "server/api/requests/host_check.hpp"
#include "server/api/requests/prefer.hpp"
#include "server/api/requests/target.hpp"
#include "server/import/import_reader.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace aneprof {
namespace {

std::string take_line(std::string_view& rest) {
  const std::string line(rest.substr(0, rest.find('\n')));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

}  // namespace

// Beast reads HTTP itself, so the input is what it hands on: a line each for the kind of request, the query
// and a header's value, and then the body.
void try_input(std::string_view bytes) {
  static const Limits limits;
  static const RequestRules rules(limits.max_json_depth);
  static const HostCheck hosts({"lab.example"}, true);
  const std::string kind = take_line(bytes);
  const std::string query = take_line(bytes);
  const std::string header = take_line(bytes);
  const auto checked_query = [&](std::string_view method, std::string_view path) {
    return rules.check_query(parse_query(query), method, path);
  };

  if (kind == "job") {
    preferred_wait(header);
    from_json_text<JobViewQuery>(checked_query("POST", "/v1/jobs"));
    to_json_text(from_json_text<JobRequest>(rules.check_body(bytes, "job-request.json")));
  } else if (kind == "batch") {
    rules.check_headers({{"idempotency-key", header}}, "POST", "/v1/batches");
    to_json_text(from_json_text<BatchRequest>(rules.check_body(bytes, "batch-request.json")));
  } else if (kind == "import") {
    read_import(std::string(bytes), from_json_text<ImportQuery>(checked_query("POST", "/v1/results")), limits,
                rules.library(), [] {});
  } else if (kind == "list") {
    hosts.require_own({.headers = {{"host", header}, {"origin", std::string(bytes)}}});
    from_json_text<JobListQuery>(checked_query("GET", "/v1/jobs"));
  } else {
    match_path("/v1/jobs/{id}/report", kind);
    from_json_text<HistoryQuery>(checked_query("GET", "/v1/history"));
  }
}

}  // namespace aneprof
