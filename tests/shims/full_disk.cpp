// Preloaded into a program, it fills the disk on request. While the link that FULL_DISK_LINK names exists, a
// write fails with ENOSPC if the file's path starts with that link's target.

#include <dlfcn.h>
#include <linux/limits.h>
#include <sys/types.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// <unistd.h> would also declare the functions that are replaced here, with other parameter names.
extern "C" ssize_t readlink(const char* link, char* target, size_t size) noexcept;

namespace {

using PathBuffer = std::array<char, PATH_MAX>;

std::string_view target_of(const char* link, PathBuffer& buffer) {
  const ssize_t size = link == nullptr ? 0 : readlink(link, buffer.data(), buffer.size());
  return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

bool is_full(int descriptor) {
  PathBuffer prefix_buffer;
  PathBuffer path_buffer;
  const std::string_view prefix = target_of(std::getenv("FULL_DISK_LINK"), prefix_buffer);
  std::array<char, 32> link{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  return !prefix.empty() && target_of(link.data(), path_buffer).starts_with(prefix);
}

template <class... Arguments>
ssize_t write_unless_full(const char* function, int descriptor, Arguments... arguments) {
  if (!is_full(descriptor))
    return reinterpret_cast<ssize_t (*)(int, Arguments...)>(dlsym(RTLD_NEXT, function))(descriptor,
                                                                                        arguments...);
  errno = ENOSPC;
  return -1;
}

}  // namespace

extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return write_unless_full("write", descriptor, bytes, size);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return write_unless_full("pwrite", descriptor, bytes, size, offset);
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off64_t offset) {
  return write_unless_full("pwrite64", descriptor, bytes, size, offset);
}
}
