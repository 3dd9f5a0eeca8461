#include "server/store/shared_files/file_cache.hpp"

namespace aneprof {

namespace fs = std::filesystem;

FileCache::FileCache(fs::path folder, std::int64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {
  fs::create_directories(folder_);
  std::multimap<Timestamp, Blob> by_age;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (const std::optional<Digest> digest = Digest::of_file_name(file.path().filename().native())) {
      by_age.emplace(last_change_of(file.path()),
                     Blob{.digest = *digest, .size_bytes = static_cast<std::int64_t>(file.file_size())});
    }
  }
  for (const auto& [time, blob] : by_age) {
    places_[blob.digest] = entries_.insert(entries_.end(), {.blob = blob});
    bytes_ += blob.size_bytes;
  }
  shrink_to(max_bytes_);
}

std::optional<LocalFile> FileCache::find(const Digest& digest, const std::function<void()>& pause) {
  std::unique_lock lock(mutex_);
  const auto found = places_.find(digest);
  if (found == places_.end()) return std::nullopt;
  LocalFile file = use(found->second);
  lock.unlock();
  if (!checks_.is_sound(digest, file.path, pause)) return std::nullopt;
  return as_checked(digest, std::move(file));
}

// The FileChecks handle is released first, while the cache's own pin still keeps the file on disk.
LocalFile FileCache::as_checked(const Digest& digest, LocalFile file) {
  file.pin = std::make_shared<std::pair<std::shared_ptr<void>, std::shared_ptr<void>>>(
      file.pin, checks_.use(digest, file.path));
  return file;
}

LocalFile FileCache::add(const Blob& blob, const fs::path& file) {
  const fs::path path = folder_ / blob.digest.hex();
  const std::scoped_lock lock(mutex_);
  const auto found = places_.find(blob.digest);
  // Someone may have deleted the cache's folder by hand.
  fs::create_directories(folder_);
  fs::rename(file, path);
  checks_.note_sound(blob.digest, path);
  const Place entry = found != places_.end() ? found->second : entries_.emplace(entries_.end());
  places_[blob.digest] = entry;
  bytes_ += blob.size_bytes - entry->blob.size_bytes;
  entry->blob = blob;
  return as_checked(blob.digest, use(entry));
}

void FileCache::make_room_for(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  shrink_to(max_bytes_ - bytes);
}

void FileCache::free_up_to(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  shrink_to(bytes_ - bytes);
}

void FileCache::discard(const Digest& digest) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = places_.find(digest); found != places_.end() && found->second->users == 0)
    erase(found->second);
}

void FileCache::keep_only(const std::set<Digest>& digests) {
  const std::scoped_lock lock(mutex_);
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    entry = entry->users == 0 && !digests.contains(entry->blob.digest) ? erase(entry) : std::next(entry);
  }
}

LocalFile FileCache::use(Place entry) {
  entries_.splice(entries_.end(), entries_, entry);
  ++entry->users;
  const auto release = [this, entry](void*) {
    const std::scoped_lock lock(mutex_);
    --entry->users;
    shrink_to(max_bytes_);
  };
  return {.path = folder_ / entry->blob.digest.hex(), .pin = {nullptr, release}};
}

void FileCache::shrink_to(std::int64_t bytes) {
  for (auto entry = entries_.begin(); entry != entries_.end() && bytes_ > bytes;) {
    entry = entry->users == 0 ? erase(entry) : std::next(entry);
  }
}

FileCache::Place FileCache::erase(Place entry) {
  std::error_code ignored;
  fs::remove(folder_ / entry->blob.digest.hex(), ignored);
  bytes_ -= entry->blob.size_bytes;
  checks_.forget(entry->blob.digest);
  places_.erase(entry->blob.digest);
  return entries_.erase(entry);
}

}  // namespace aneprof
