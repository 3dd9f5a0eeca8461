#include "server/store/token_store.hpp"

#include <fmt/ranges.h>
#include <openssl/crypto.h>
#include <sys/random.h>

#include <vector>

#include "core/system/sha256.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

// A token is this prefix, its id, an underscore and its secret. Secret scanners look for such a prefix.
constexpr std::string_view token_prefix = "anp_";
constexpr int token_id_bytes = 6;
// A secret with this much entropy is as safe under a fast hash as under a slow one.
constexpr int token_secret_bytes = 32;
constexpr const char* owner_name = "owner";

std::string random_hex(int byte_count) {
  std::vector<unsigned char> bytes(byte_count);
  if (::getentropy(bytes.data(), bytes.size()) != 0)
    throw Error(ErrorCode::internal, "The system gave no random bytes.");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string new_token(const std::string& id) {
  return fmt::format("{}{}_{}", token_prefix, id, random_hex(token_secret_bytes));
}

bool are_equal_in_constant_time(const Digest& one, const Digest& other) {
  return CRYPTO_memcmp(one.hex().data(), other.hex().data(), one.hex().size()) == 0;
}

AccessToken to_token(const Row& row) {
  return {.id = row["id"].text(),
          .name = row["name"].text(),
          .scope = row["scope"].enumerator<Scope>(),
          .created_at = row["created_at"].time(),
          .revoked_at = row["revoked_at"].optional_time(),
          .unconfirmed = row["is_unconfirmed"].integer() != 0 && row["revoked_at"].is_null()
                             ? Omittable<bool>(true)
                             : std::nullopt};
}

AccessToken update_token(Database& database, const std::string& name_or_id, std::string_view assignment,
                         const SqlValue& value) {
  std::optional<Row> row;
  database.write([&](Connection& connection) {
    row = connection.query_one(fmt::format(R"sql(
        UPDATE tokens SET {}
        WHERE id = (SELECT id FROM tokens WHERE ? IN (id, name) ORDER BY created_at DESC LIMIT 1)
        RETURNING *)sql",
                                           assignment),
                               {value, name_or_id});
  });
  // The message does not quote `name_or_id`, since the user may have given the secret token by mistake.
  if (!row)
    throw Error(ErrorCode::not_found, "No token has that name or id. `aneprof token list` shows them.");
  return to_token(*row);
}

bool has_unconfirmed_restore(Database& database) {
  bool has_one = false;
  database.read([&](Connection& connection) {
    has_one = connection.query_one("SELECT 1 FROM unconfirmed_restores").has_value();
  });
  return has_one;
}

}  // namespace

TokenStore::TokenStore(Database& database)
    : database_(database),
      owner_token_(new_token(random_hex(token_id_bytes))),
      are_in_use_(!list().tokens.empty()),
      is_restored_(has_unconfirmed_restore(database)) {}

bool TokenStore::is_one_required() const {
  if (are_in_use()) return true;
  // Another daemon of the fleet may have taken the confirmation.
  if (is_restored_ && database_.is_shared()) is_restored_ = has_unconfirmed_restore(database_);
  return is_restored_;
}

bool TokenStore::are_in_use() const {
  if (!are_in_use_ && database_.is_shared() && !list().tokens.empty()) are_in_use_ = true;
  return are_in_use_;
}

std::optional<AccessToken> TokenStore::find(std::string_view token) const {
  if (!token.starts_with(token_prefix)) return std::nullopt;
  const Digest digest = digest_of_bytes(token);
  if (are_equal_in_constant_time(digest, digest_of_bytes(owner_token_)))
    return AccessToken{.name = owner_name, .scope = Scope::admin};
  const std::string id(token.substr(token_prefix.size(), std::size_t{2} * token_id_bytes));
  std::optional<Row> row;
  database_.read(
      [&](Connection& connection) { row = connection.query_one("SELECT * FROM tokens WHERE id = ?", {id}); });
  if (!row || !are_equal_in_constant_time(digest, (*row)["digest"].digest())) return std::nullopt;
  return to_token(*row);
}

AccessToken TokenStore::create(const TokenRequest& request) {
  AccessToken made{.id = random_hex(token_id_bytes),
                   .name = request.name,
                   .scope = request.scope,
                   .created_at = Timestamp::now()};
  made.token = new_token(made.id);
  database_.write([&](Connection& connection) {
    if (request.name == owner_name ||
        connection.query_one("SELECT 1 FROM tokens WHERE name = ? AND revoked_at IS NULL", {request.name})) {
      throw Error(ErrorCode::conflict, "There is a token called {:?}. {}", request.name,
                  request.name == owner_name ? "It is the daemon's own, so choose another name."
                                             : "Revoke it first, or choose another name.");
    }
    connection.execute("INSERT INTO tokens (id, name, scope, digest, created_at) VALUES (?, ?, ?, ?, ?)",
                       {made.id, made.name, made.scope, digest_of_bytes(*made.token), made.created_at});
  });
  are_in_use_ = true;
  return made;
}

TokenList TokenStore::list() const {
  TokenList list;
  database_.read([&](Connection& connection) {
    list.tokens.clear();
    for (const Row& row : connection.query("SELECT * FROM tokens ORDER BY created_at")) {
      list.tokens.push_back(to_token(row));
    }
  });
  return list;
}

AccessToken TokenStore::revoke(const std::string& name_or_id) {
  return update_token(database_, name_or_id, "revoked_at = COALESCE(revoked_at, ?)", Timestamp::now());
}

AccessToken TokenStore::confirm(const std::string& name_or_id) {
  if (name_or_id == owner_name) {
    database_.write([](Connection& connection) { connection.execute("DELETE FROM unconfirmed_restores"); });
    is_restored_ = false;
    return {.id = owner_name, .name = owner_name, .scope = Scope::admin, .created_at = Timestamp::now()};
  }
  AccessToken token = update_token(database_, name_or_id, "is_unconfirmed = ?", 0);
  if (token.revoked_at)
    throw Error(ErrorCode::conflict, "The token {:?} was revoked, and stays so. Create a new one.",
                token.name);
  return token;
}

void suspend_tokens_after_restore(Database& database) {
  database.write([](Connection& connection) {
    connection.execute("UPDATE tokens SET is_unconfirmed = 1");
    connection.execute("INSERT INTO unconfirmed_restores (restored_at) VALUES (?)", {Timestamp::now()});
  });
}

}  // namespace aneprof
