#pragma once

#include "server/daemon/settings.hpp"

namespace aneprof {

// Puts the parts together, and serves until SIGTERM or SIGINT.
void run_daemon(const Settings& settings);

}  // namespace aneprof
