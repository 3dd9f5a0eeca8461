#pragma once

#include "server/http/message.hpp"

namespace aneprof {

// Listening on loopback does not keep out a web page in a browser on the same machine. Its requests carry
// its own Origin or, after DNS rebinding, its own Host. Throws `forbidden` for either.
void require_local_caller(const Request& request);

}  // namespace aneprof
