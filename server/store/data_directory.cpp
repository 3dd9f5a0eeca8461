#include "server/store/data_directory.hpp"

#include "core/documents/error.hpp"
#include "server/store/exclusive_use.hpp"

namespace aneprof {

namespace fs = std::filesystem;

DataDirectory::DataDirectory(const fs::path& root) : root_(fs::absolute(root)) {
  // A mistyped --data-dir must not cost someone a folder of theirs that happens to be called scratch.
  const fs::path lock_path = root_ / "daemon.lock";
  if (fs::exists(scratch()) && !fs::exists(lock_path) && !fs::exists(database())) {
    throw Error(ErrorCode::invalid_path,
                "{:?} has a folder called scratch that is not aneprof's. Choose another --data-dir.",
                root_.string());
  }
  fs::create_directories(root_);
  lock_ = claim_exclusively(lock_path, root_, "--data-dir");
  fs::create_directories(blobs());
  fs::remove_all(scratch());
  fs::create_directories(scratch());
}

}  // namespace aneprof
