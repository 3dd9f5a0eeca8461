#pragma once

#include <string_view>

namespace aneprof {

constexpr std::string_view default_listen_address = "127.0.0.1:7468";
// The daemon's one line of stdout is this and its URL.
constexpr std::string_view listening_announcement = "listening on ";
// While it runs, a file of this name in its data folder holds the URL too.
constexpr std::string_view url_file_name = "url";

}  // namespace aneprof
