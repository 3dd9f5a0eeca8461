#pragma once

#include <string_view>

namespace aneprof {

constexpr std::string_view default_listen_address = "127.0.0.1:7468";
// The daemon's one line of stdout is this and its URL.
constexpr std::string_view listening_announcement = "listening on ";

// Files of the data folder that the CLI knows too. The first three are written at each start.
constexpr std::string_view url_file_name = "url";
constexpr std::string_view owner_token_file_name = "owner-token";
// With HTTPS. The certificate is for another name than loopback's, so the local CLI checks the key.
constexpr std::string_view public_key_file_name = "public-key.pem";
constexpr std::string_view config_file_name = "aneprofd.toml";
constexpr std::string_view database_file_name = "aneprof.db";
constexpr std::string_view blobs_folder_name = "blobs";
constexpr std::string_view machine_name_file_name = "machine-name";
constexpr std::string_view daemon_lock_file_name = "daemon.lock";
// A restore leaves it for the next daemon, which then suspends the tokens.
constexpr std::string_view restore_mark_file_name = "restored";

}  // namespace aneprof
