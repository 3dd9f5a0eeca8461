#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/model.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Remembers who has just brought each new blob. A manifest can name any blob, so only those that its own
// sender brought may go when it turns out not to need them.
class RecentUploads {
 public:
  void note(const Digest& file, const std::optional<std::string>& sender);
  // Returns whether any of them was that sender's.
  bool mark_unwanted(const std::vector<ManifestFile>& files, const std::optional<std::string>& sender);
  // Each with the time at which it was marked.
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
