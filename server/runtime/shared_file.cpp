#include "server/runtime/shared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/values/error.hpp"

namespace aneprof {

// The file lives in a folder that every account can write to. There Linux refuses O_CREAT on another
// account's file, and a link or a pipe may have been left in its place.
Descriptor open_shared(const std::filesystem::path& path, int access) {
  const int flags = access | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr mode_t everyone = 0666;
  Descriptor file(::open(path.c_str(), flags | O_CREAT | O_EXCL, everyone));
  if (file.is_open()) {
    ::fchmod(file.number(), everyone);
  } else if (errno == EEXIST) {
    file = Descriptor(::open(path.c_str(), flags));
  }
  struct stat status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) {
    throw_errno(fmt::format("Cannot open {:?} (--lock-file)", path.string()));
  }
  if (!S_ISREG(status.st_mode) || status.st_nlink > 1) {
    throw Error(ErrorCode::invalid_path,
                "{:?} is not a plain file of its own. Remove it, or choose another --lock-file.",
                path.string());
  }
  return file;
}

}  // namespace aneprof
