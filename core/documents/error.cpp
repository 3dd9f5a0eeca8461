#include "core/documents/error.hpp"

#include <system_error>

namespace aneprof {

Error::Error(const Failure& failure)
    : std::runtime_error(failure.detail),
      code_(enum_named<ErrorCode>(failure.code).value_or(ErrorCode::internal)) {}

Failure make_failure(ErrorCode code, std::string detail) {
  return {.code = name_of(code), .detail = std::move(detail)};
}

Failure to_failure(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) {
    return make_failure(error->code(), error->what());
  }
  const auto* system_error = dynamic_cast<const std::system_error*>(&exception);
  const bool disk_full = system_error != nullptr && system_error->code() == std::errc::no_space_on_device;
  return make_failure(disk_full ? ErrorCode::disk_full : ErrorCode::internal, exception.what());
}

}  // namespace aneprof
