#include "server/queue/machine_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <thread>

#include "core/system/sha256.hpp"
#include "server/runtime/shared_file.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// The lock is polled, because a shutdown could not interrupt a blocking flock.
constexpr std::chrono::milliseconds retry_interval(25);

// Systems sweep old files from /tmp, and a lock on a deleted file keeps nobody out.
bool is_still_at(const Descriptor& file, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return ::fstat(file.number(), &held) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

std::optional<Descriptor> wait_for(const fs::path& path, const std::function<bool()>& give_up) {
  while (!give_up()) {
    Descriptor file = open_shared(path, O_RDONLY);
    if (::flock(file.number(), LOCK_EX | LOCK_NB) == 0 && is_still_at(file, path)) return file;
    std::this_thread::sleep_for(retry_interval);
  }
  return std::nullopt;
}

// The file's holder also locks a byte of its folder, chosen by the file's name. That mark outlasts the file's
// deletion. A folder can take only read locks, so each holder looks for another holder's mark after making
// its own. Where the system refuses such a lock, only the file's lock applies.
bool is_alone_with_its_mark(const Descriptor& folder, const fs::path& name) {
  constexpr int hex_digits = 7;
  struct flock mark{};
  mark.l_type = F_RDLCK;
  mark.l_whence = SEEK_SET;
  mark.l_start = std::stol(digest_of_bytes(name.native()).hex().substr(0, hex_digits), nullptr, 16);
  mark.l_len = 1;
  if (::fcntl(folder.number(), F_OFD_SETLK, &mark) != 0) return true;
  mark.l_type = F_WRLCK;
  return ::fcntl(folder.number(), F_OFD_GETLK, &mark) != 0 || mark.l_type == F_UNLCK;
}

}  // namespace

MachineLock::MachineLock(fs::path path) : path_(std::move(path)), turnstile_path_(path_.native() + ".next") {
  open_shared(path_, O_RDONLY);
  open_shared(turnstile_path_, O_RDONLY);
}

std::optional<MachineLock::Hold> MachineLock::acquire(const std::function<bool()>& give_up) const {
  // Whoever waits holds the turnstile, so a daemon with a long queue cannot take the lock straight back.
  const std::optional<Descriptor> turnstile = wait_for(turnstile_path_, give_up);
  while (std::optional<Descriptor> file = turnstile ? wait_for(path_, give_up) : std::nullopt) {
    Descriptor folder(::open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (is_alone_with_its_mark(folder, path_.filename()))
      return Hold{.file = std::move(*file), .folder = std::move(folder)};
    folder.close();
    std::this_thread::sleep_for(retry_interval);
  }
  return std::nullopt;
}

}  // namespace aneprof
