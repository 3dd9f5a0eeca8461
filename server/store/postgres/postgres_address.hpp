#pragma once

#include <string>

namespace aneprof {

struct PostgresAddress {
  // It may hold a password, and so belongs in no message.
  std::string url;
  // The server ends a transaction that is silent for this long, so that a daemon that froze holds no lock.
  double longest_silence_s = 10;
};

bool is_postgres_url(const std::string& url);
// Throws unless libpq reads the URL as it was meant.
void require_sound_url(const std::string& url);

}  // namespace aneprof
