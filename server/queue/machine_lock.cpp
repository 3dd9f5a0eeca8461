#include "server/queue/machine_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <thread>

#include "server/queue/shared_file.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// A blocking flock could not be interrupted for a shutdown.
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

}  // namespace

MachineLock::MachineLock(fs::path path) : path_(std::move(path)), turnstile_path_(path_.native() + ".next") {
  open_shared(path_, O_RDONLY);
  open_shared(turnstile_path_, O_RDONLY);
}

std::optional<Descriptor> MachineLock::acquire(const std::function<bool()>& give_up) const {
  // Whoever waits holds the turnstile, so a daemon with a long queue cannot take the lock straight back.
  const std::optional<Descriptor> turnstile = wait_for(turnstile_path_, give_up);
  return turnstile ? wait_for(path_, give_up) : std::nullopt;
}

}  // namespace aneprof
