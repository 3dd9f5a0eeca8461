#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "core/documents/lab/token.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// The tokens that may call the daemon. Only their hashes are stored.
class TokenStore {
 public:
  explicit TokenStore(Database& database);

  // From the first token on, for good: revoking the last one must not let everybody in.
  bool are_in_use() const;
  // While tokens are in use, and after a restore, which may have lost the first of them.
  bool is_one_required() const { return is_restored_ || are_in_use(); }
  // An admin's, for whoever can read the data folder. It lasts until the daemon stops.
  const std::string& owner_token() const { return owner_token_; }
  // Nothing for text that is no token. A revoked one is found.
  std::optional<AccessToken> find(std::string_view token) const;

  AccessToken create(const TokenRequest& request);
  TokenList list() const;
  AccessToken revoke(const std::string& name_or_id);
  // Lets a token work again after a restore. `owner` lets a lab that has no tokens do without them again.
  AccessToken confirm(const std::string& name_or_id);

 private:
  Database& database_;
  std::string owner_token_;
  mutable std::atomic<bool> are_in_use_ = false;
  std::atomic<bool> is_restored_ = false;
};

// A backup cannot know which tokens were made or revoked after it, so none works until an admin confirms it.
void suspend_tokens_after_restore(Database& database);

}  // namespace aneprof
