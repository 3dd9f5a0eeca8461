#pragma once

#include <string>

#include "clients/cli/daemon_client.hpp"

namespace aneprof {

// The daemon at `url`. If that is empty, this machine's, which is started first if none is running:
// the service, where one is installed.
DaemonClient connect_to_daemon(const std::string& url);

}  // namespace aneprof
