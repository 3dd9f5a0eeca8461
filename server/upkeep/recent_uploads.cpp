#include "server/upkeep/recent_uploads.hpp"

namespace aneprof {

void RecentUploads::note(const Digest& file, const std::optional<std::string>& sender) {
  const std::scoped_lock lock(mutex_);
  uploads_[file] = {.sender = sender, .arrived_at = Timestamp::now()};
}

bool RecentUploads::mark_unwanted(const std::vector<ManifestFile>& files,
                                  const std::optional<std::string>& sender) {
  const std::scoped_lock lock(mutex_);
  bool has_marked = false;
  for (const ManifestFile& file : files) {
    const auto upload = uploads_.find(file.digest);
    if (upload == uploads_.end() || upload->second.sender != sender) continue;
    uploads_.erase(upload);
    unwanted_[file.digest] = Timestamp::now();
    has_marked = true;
  }
  return has_marked;
}

std::map<Digest, Timestamp> RecentUploads::take_unwanted_before(Timestamp time) {
  const std::scoped_lock lock(mutex_);
  std::map<Digest, Timestamp> taken;
  std::erase_if(unwanted_,
                [&](const auto& file) { return file.second <= time && taken.insert(file).second; });
  return taken;
}

void RecentUploads::forget_before(Timestamp time) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(uploads_, [&](const auto& upload) { return upload.second.arrived_at < time; });
}

}  // namespace aneprof
