#include "server/store/postgres/postgres_address.hpp"

#include <memory>

#include "core/values/error.hpp"
#include "server/store/postgres/libpq.hpp"

namespace aneprof {

bool is_postgres_url(const std::string& url) {
  return url.starts_with("postgresql://") || url.starts_with("postgres://");
}

// This check keeps the password out of messages. libpq's own errors quote the URL. It would also read what
// follows an @ or a / in a password as a host, port or database, and name that when it fails to connect.
void require_sound_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      libpq().PQconninfoParse(url.c_str(), nullptr), libpq().PQconninfoFree);
  bool is_sound = options != nullptr;
  for (const PQconninfoOption* option = options.get(); is_sound && option->keyword != nullptr; ++option) {
    const std::string_view keyword = option->keyword;
    const std::string_view value = option->val == nullptr ? "" : option->val;
    is_sound = keyword == "user" || keyword.ends_with("password") || value.find('@') == std::string::npos;
  }
  if (is_sound) return;
  throw Error(ErrorCode::invalid_request,
              "PostgreSQL's URL is malformed: expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and "
              "after a ? only options that libpq knows. In a "
              "password, write @ as %40, / as %2F and % as %25.");
}

}  // namespace aneprof
