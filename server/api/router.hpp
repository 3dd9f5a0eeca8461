#pragma once

#include "server/api/requests/services.hpp"
#include "server/http/message.hpp"

namespace aneprof {

// The whole API. `services` must outlive it.
Application make_api(Services& services);

}  // namespace aneprof
