#pragma once

#include "core/documents/lab/token.hpp"
#include "server/api/services.hpp"
#include "server/http/message.hpp"

namespace aneprof {

// `services` must outlive the returned Application.
Application make_api(const Services& services);

struct RouteAccess {
  std::string_view method;
  std::string_view path;
  std::optional<Scope> scope;
};

// The tests check this list against schemas/openapi.json.
std::vector<RouteAccess> list_routes();

}  // namespace aneprof
