#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "core/documents/lab/token.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Keeps the tokens that may call the daemon. Only their hashes are stored.
class TokenStore {
 public:
  explicit TokenStore(Database& database);

  // Stays true once the first token is created, because revoking the last token must not let everybody in.
  bool are_in_use() const;
  // A token is required while tokens are in use, and after a restore, which may have lost the first token.
  bool is_one_required() const;
  // Returns an admin token for whoever can read the data folder. It is valid until the daemon stops.
  const std::string& owner_token() const { return owner_token_; }
  // Returns null for an unknown token. A revoked token is still returned.
  std::optional<AccessToken> find(std::string_view token) const;

  AccessToken create(const TokenRequest& request);
  TokenList list() const;
  AccessToken revoke(const std::string& name_or_id);
  // Lets a token work again after a restore. Confirming `owner` lets a lab without tokens stop requiring one.
  AccessToken confirm(const std::string& name_or_id);

 private:
  Database& database_;
  std::string owner_token_;
  mutable std::atomic<bool> are_in_use_ = false;
  mutable std::atomic<bool> is_restored_ = false;
};

// A backup cannot know which tokens were made or revoked after it, so none works until an admin confirms it.
void suspend_tokens_after_restore(Database& database);

}  // namespace aneprof
