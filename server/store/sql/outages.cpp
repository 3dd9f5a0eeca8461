#include "server/store/sql/outages.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

namespace aneprof {
namespace {

std::function<void()>& pause_of_this_thread() {
  thread_local std::function<void()> pause;
  return pause;
}

}  // namespace

Error outage(std::string_view what, std::string_view reason) {
  const char* service = std::getenv("ANEPROF_SERVICE");
  const bool may_be_privacy = service != nullptr && std::string_view(service) == "launch_agent" &&
                              reason.find(std::strerror(EHOSTUNREACH)) != std::string_view::npos;
  return {ErrorCode::store_unavailable, "{} is unavailable: {}.{}", what, reason,
          may_be_privacy ? " From macOS 15, Local Network privacy keeps a LaunchAgent off the local network. "
                           "Uninstall the service, and install it with --system."
                         : ""};
}

bool is_outage(const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  return error != nullptr && error->code() == ErrorCode::store_unavailable;
}

OutageRetries::OutageRetries(std::function<void()> pause)
    : outer_(std::exchange(pause_of_this_thread(), std::move(pause))) {}

OutageRetries::~OutageRetries() {
  pause_of_this_thread() = std::move(outer_);
}

void through_outages(const std::function<void()>& work) {
  while (true) {
    try {
      work();
      return;
    } catch (const Error& error) {
      if (!is_outage(error) || !pause_of_this_thread()) throw;
    }
    // The function is copied, since it may install another pause function while it runs.
    const std::function<void()> pause = pause_of_this_thread();
    pause();
  }
}

}  // namespace aneprof
