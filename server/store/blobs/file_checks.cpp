#include "server/store/blobs/file_checks.hpp"

#include <sys/stat.h>

#include <system_error>

#include "core/system/files.hpp"
#include "core/system/platform.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {

std::optional<FileChecks::Stamp> FileChecks::stamp_of(const std::filesystem::path& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) return std::nullopt;
  const auto [written, status_changed] = change_times_ns(facts);
  return Stamp{.content = {static_cast<std::int64_t>(facts.st_ino), facts.st_size, written},
               .status_changed_ns = status_changed};
}

bool FileChecks::is_vouched_for(const Digest& digest, const Stamp& stamp) {
  constexpr double longest_trust_s = 86'400;
  const std::scoped_lock lock(mutex_);
  const auto known = entries_.find(digest);
  return known != entries_.end() && known->second.stamp.content == stamp.content &&
         (users_.contains(digest) ||
          (known->second.stamp.status_changed_ns == stamp.status_changed_ns &&
           Timestamp::now().seconds_since(known->second.hashed_at) < longest_trust_s));
}

bool FileChecks::is_sound(const Digest& digest, const std::filesystem::path& path,
                          const std::function<void()>& pause) {
  const std::optional<Stamp> stamp = stamp_of(path);
  if (!stamp) return false;
  if (is_vouched_for(digest, *stamp)) return true;
  Sha256 hash;
  try {
    // A small file is hashed in a moment, and so need not wait for a timed loop to end.
    constexpr std::int64_t bytes_of_a_moment = std::int64_t{1} << 20;
    std::int64_t hashed_bytes = 0;
    read_in_chunks(path, [&](std::string_view bytes) {
      hashed_bytes += std::ssize(bytes);
      if (hashed_bytes > bytes_of_a_moment) pause();
      hash.add(bytes);
    });
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::io_error && error.code() != std::errc::no_such_file_or_directory) throw;
    return false;
  }
  if (hash.finish() != digest) return false;
  const std::scoped_lock lock(mutex_);
  entries_[digest] = {.stamp = *stamp, .hashed_at = Timestamp::now()};
  return true;
}

void FileChecks::note_sound(const Digest& digest, const std::filesystem::path& path) {
  const std::scoped_lock lock(mutex_);
  if (const std::optional<Stamp> stamp = stamp_of(path))
    entries_[digest] = {.stamp = *stamp, .hashed_at = Timestamp::now()};
}

void FileChecks::forget(const Digest& digest) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(digest);
}

std::shared_ptr<void> FileChecks::use(const Digest& digest, const std::filesystem::path& path) {
  const auto release = [this, digest, path](void*) {
    const std::scoped_lock lock(mutex_);
    if (--users_[digest] > 0) return;
    users_.erase(digest);
    const auto known = entries_.find(digest);
    if (const std::optional<Stamp> stamp = stamp_of(path); stamp && known != entries_.end())
      known->second.stamp.status_changed_ns = stamp->status_changed_ns;
  };
  std::unique_lock lock(mutex_);
  ++users_[digest];
  lock.unlock();
  return {nullptr, release};
}

}  // namespace aneprof
