#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace aneprof {

// Throws std::system_error for the current errno.
[[noreturn]] void throw_errno(const std::string& action);

// Owns an open file or one end of a pipe.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { close(); }

  static Descriptor open(const std::filesystem::path& path, int flags, mode_t mode = 0644);

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();
  std::int64_t size_bytes() const;

  // Fills the start of `buffer` and returns that part, which is empty at the end of the file.
  std::string_view read_some(std::span<char> buffer) const;
  // Reads like read_some(), but from `offset`, and does not move the file position.
  std::string_view read_some_at(std::int64_t offset, std::span<char> buffer) const;
  void write_all(std::string_view bytes) const;

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;

  static Pipe create();
};

}  // namespace aneprof
