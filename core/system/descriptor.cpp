#include "core/system/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

namespace aneprof {
namespace {

// macOS refuses a single write of 2 GiB or more.
constexpr std::size_t largest_write = std::size_t{1} << 30;

}  // namespace

void throw_errno(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  if (this != &other) {
    close();
    number_ = std::exchange(other.number_, -1);
  }
  return *this;
}

Descriptor Descriptor::open(const std::filesystem::path& path, int flags, mode_t mode) {
  const std::string action = fmt::format("Cannot open {:?}", path.string());
  const int number = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (number < 0) throw_errno(action);
  return Descriptor(number);
}

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

std::int64_t Descriptor::size_bytes() const {
  struct stat status{};
  if (::fstat(number_, &status) != 0) throw_errno("Cannot find a file's size");
  return status.st_size;
}

std::string_view Descriptor::read_some(std::span<char> buffer) const {
  while (true) {
    const ssize_t count = ::read(number_, buffer.data(), buffer.size());
    if (count >= 0) return {buffer.data(), static_cast<std::size_t>(count)};
    if (errno != EINTR) throw_errno("Cannot read");
  }
}

std::string_view Descriptor::read_some_at(std::int64_t offset, std::span<char> buffer) const {
  const ssize_t count = ::pread(number_, buffer.data(), buffer.size(), offset);
  if (count < 0) throw_errno("Cannot read");
  return {buffer.data(), static_cast<std::size_t>(count)};
}

void Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), std::min(bytes.size(), largest_write));
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      throw_errno("Cannot write");
    }
  }
}

Pipe Pipe::create() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw_errno("Cannot create a pipe");
  return {.reader = Descriptor(ends[0]), .writer = Descriptor(ends[1])};
}

}  // namespace aneprof
