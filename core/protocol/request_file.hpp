#pragma once

#include <string>

#include "core/values/version.hpp"

namespace aneprof {

// The file in which a worker gets its request is named for the daemon's version. An upgrade can replace the
// worker under a running daemon, and the name lets the new worker see that.
inline std::string request_file_name() {
  return "request-" + std::string(version()) + ".json";
}

}  // namespace aneprof
