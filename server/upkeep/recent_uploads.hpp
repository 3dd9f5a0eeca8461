#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/model.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Remembers who uploaded each new blob. A manifest can name any blob, so when its files turn out to be
// unneeded, only the blobs that its own sender uploaded may be removed.
class RecentUploads {
 public:
  void note(const Digest& file, const std::optional<std::string>& sender);
  // Marks the files that `sender` uploaded, and returns whether there were any.
  bool mark_unwanted(const std::vector<ManifestFile>& files, const std::optional<std::string>& sender);
  // Returns and forgets the files that were marked by `time`, each with the time at which it was marked.
  std::map<Digest, Timestamp> take_unwanted_before(Timestamp time);
  void forget_before(Timestamp time);

 private:
  struct Upload {
    std::optional<std::string> sender;
    Timestamp arrived_at;
  };

  std::mutex mutex_;
  std::map<Digest, Upload> uploads_;
  std::map<Digest, Timestamp> unwanted_;
};

}  // namespace aneprof
