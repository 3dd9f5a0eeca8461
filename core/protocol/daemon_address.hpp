#pragma once

#include <string_view>

namespace aneprof {

constexpr std::string_view default_listen_address = "127.0.0.1:7468";
// The daemon prints one line on stdout: this prefix, followed by its URL.
constexpr std::string_view listening_announcement = "listening on ";

// These files of the data folder are also known to the CLI. The daemon writes the first three at each start.
constexpr std::string_view url_file_name = "url";
constexpr std::string_view owner_token_file_name = "owner-token";
// This file is for HTTPS. The certificate does not name the loopback host, so the local CLI checks the key.
constexpr std::string_view public_key_file_name = "public-key.pem";
constexpr std::string_view config_file_name = "aneprofd.toml";
constexpr std::string_view database_file_name = "aneprof.db";
constexpr std::string_view blobs_folder_name = "blobs";
constexpr std::string_view machine_name_file_name = "machine-name";
constexpr std::string_view daemon_lock_file_name = "daemon.lock";
// A restore leaves this file for the next daemon, which then suspends the tokens.
constexpr std::string_view restore_mark_file_name = "restored";

}  // namespace aneprof
