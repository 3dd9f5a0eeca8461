#pragma once

#include <fmt/format.h>

#include <exception>
#include <stdexcept>
#include <string>

#include "core/values/enum_names.hpp"
#include "core/values/omittable.hpp"

namespace aneprof {

// These names are part of the API, and docs/reference/api.md lists them.
BOOST_DEFINE_ENUM_CLASS(ErrorCode, bad_request, invalid_json, invalid_request, forbidden, not_found,
                        method_not_allowed, too_large, headers_too_large, too_many_connections, queue_full,
                        idempotency_conflict, no_result, digest_mismatch, missing_blob, invalid_path,
                        invalid_model, incomplete_model, unsupported_model, unsupported_ops, invalid_input,
                        engine_unavailable, compute_units_unavailable, compile_failed, load_failed,
                        predict_failed, engine_exception, worker_crashed, worker_garbled, launch_timeout,
                        timeout, canceled, interrupted, shutting_down, disk_full, internal, unauthorized,
                        conflict, draining, too_many_subscribers, memory_limit, store_unavailable, no_machine,
                        tool_missing)

// A Failure is an error as it is stored and served. The code is text, so clients can read a newer daemon's.
struct Failure {
  std::string code;
  std::string detail;
  Omittable<std::string> launch;
  Omittable<std::string> stage;
  Omittable<std::string> signal;
  Omittable<int> exit_status;
  Omittable<std::string> stdout_tail;
  Omittable<std::string> stderr_tail;

  bool is(ErrorCode other) const { return code == name_of(other); }
};

// An Error's message is meant for the user: it names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  Error(ErrorCode code, fmt::format_string<Arguments...> detail, Arguments&&... arguments)
      : std::runtime_error(fmt::format(detail, std::forward<Arguments>(arguments)...)), code_(code) {}

  explicit Error(const Failure& failure);

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

bool means_a_full_disk(int error_number);
Failure make_failure(ErrorCode code, std::string detail);
Failure to_failure(const std::exception& exception);

// Returns whether the fault is the daemon's own, as opposed to that of one model or one request.
bool is_the_daemons_trouble(const Error& error);

}  // namespace aneprof
