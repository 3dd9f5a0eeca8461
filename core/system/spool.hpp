#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/system/descriptor.hpp"

namespace aneprof {

// Bytes that are written once and then read. A few stay in memory, and more go to a file without a name, so
// that a body takes no memory while it waits for a place or for a slow client.
class Spool {
 public:
  static constexpr std::int64_t most_in_memory = std::int64_t{1} << 20;

  explicit Spool(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void append(std::string_view bytes);
  std::int64_t size_bytes() const { return size_bytes_; }
  bool is_in_memory() const { return !file_.is_open(); }

  std::string text() const;
  // Positioned at its start. Only if it is not in memory.
  Descriptor file() &&;

 private:
  std::filesystem::path folder_;
  Descriptor file_;
  // What follows the file's bytes.
  std::string buffer_;
  std::int64_t size_bytes_ = 0;
};

}  // namespace aneprof
