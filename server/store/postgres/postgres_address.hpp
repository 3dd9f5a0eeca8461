#pragma once

#include <string>

namespace aneprof {

struct PostgresAddress {
  // The URL may hold a password, and so must not appear in any message.
  std::string url;
  // The server ends a transaction that is idle for this long, so that a frozen daemon holds no lock.
  double longest_silence_s = 10;
};

bool is_postgres_url(const std::string& url);
// Throws unless libpq reads the URL as it was meant.
void require_sound_url(const std::string& url);

}  // namespace aneprof
