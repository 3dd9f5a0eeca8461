#include "core/values/error.hpp"

#include <cerrno>
#include <system_error>

namespace aneprof {

Error::Error(const Failure& failure)
    : std::runtime_error(failure.detail),
      code_(enum_named<ErrorCode>(failure.code).value_or(ErrorCode::internal)) {}

bool means_a_full_disk(int error_number) {
  return error_number == ENOSPC || error_number == EDQUOT;
}

Failure make_failure(ErrorCode code, std::string detail) {
  return {.code = name_of(code), .detail = std::move(detail)};
}

Failure to_failure(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) {
    return make_failure(error->code(), error->what());
  }
  const auto* system_error = dynamic_cast<const std::system_error*>(&exception);
  if (system_error == nullptr || !means_a_full_disk(system_error->code().value()))
    return make_failure(ErrorCode::internal, exception.what());
  return make_failure(ErrorCode::disk_full,
                      fmt::format("The disk is full. Try again once there is room. ({})", exception.what()));
}

bool is_the_daemons_trouble(const Error& error) {
  return error.code() == ErrorCode::shutting_down || error.code() == ErrorCode::disk_full ||
         error.code() == ErrorCode::internal || error.code() == ErrorCode::store_unavailable;
}

}  // namespace aneprof
