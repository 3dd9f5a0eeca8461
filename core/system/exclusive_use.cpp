#include "core/system/exclusive_use.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "core/values/error.hpp"

namespace aneprof {

Descriptor claim_exclusively(const std::filesystem::path& lock_file, const std::filesystem::path& guarded,
                             std::string_view flag) {
  Descriptor lock = Descriptor::open(lock_file, O_RDWR | O_CREAT);
  if (::flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  throw Error(ErrorCode::invalid_path, "Another aneprofd is using {:?}. Stop it, or choose another {}.",
              guarded.string(), flag);
}

}  // namespace aneprof
