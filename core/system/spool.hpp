#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/system/descriptor.hpp"

namespace aneprof {

// Buffers bytes that are written once and then read. Beyond `most_in_memory` they go to an unlinked file, so
// that a large HTTP body takes no memory while it waits to be handled or for a slow client.
class Spool {
 public:
  static constexpr std::int64_t most_in_memory = std::int64_t{1} << 20;

  explicit Spool(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void append(std::string_view bytes);
  std::int64_t size_bytes() const { return size_bytes_; }
  bool is_in_memory() const { return !file_.is_open(); }

  std::string text() const;
  // Returns the file, positioned at its start. Call this only if is_in_memory() is false.
  Descriptor file() &&;

 private:
  std::filesystem::path folder_;
  Descriptor file_;
  // The buffer holds the bytes that come after those in the file.
  std::string buffer_;
  std::int64_t size_bytes_ = 0;
};

}  // namespace aneprof
