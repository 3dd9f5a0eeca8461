#include "server/engines/coreml/cache_watch.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace aneprof {

void CoreMlCacheWatch::before_a_load() {
  look();
}

void CoreMlCacheWatch::note_first_load() {
  look();
  was_purged_ = false;
}

bool CoreMlCacheWatch::has_compiled_again() {
  return look() && was_purged_;
}

CoreMlCacheWatch::Entries CoreMlCacheWatch::entries() const {
  Entries found;
  for (const std::string& path : storage_.cache_entries()) {
    if (struct stat facts{}; ::stat(path.c_str(), &facts) == 0) found.emplace(path, facts.st_ino);
  }
  return found;
}

bool CoreMlCacheWatch::look() {
  const Entries before = std::exchange(seen_, entries());
  was_purged_ = was_purged_ || !std::ranges::includes(seen_, before);
  return !std::ranges::includes(before, seen_);
}

}  // namespace aneprof
