#include "server/store/blobs/data_directory.hpp"

#include <sys/stat.h>

#include "core/system/exclusive_use.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"
#include "core/system/uuid.hpp"
#include "core/values/error.hpp"

namespace aneprof {

namespace fs = std::filesystem;

DataDirectory::DataDirectory(const fs::path& root, const fs::path& database_file)
    : root_(fs::absolute(root)),
      database_(database_file.empty() ? root_ / database_file_name : database_file) {
  // A mistyped --data-dir must not delete someone's own folder that happens to be called scratch.
  const fs::path lock_path = root_ / daemon_lock_file_name;
  if (fs::exists(scratch()) && !fs::exists(lock_path) && !fs::exists(root_ / database_file_name)) {
    throw Error(ErrorCode::invalid_path,
                "{:?} has a folder called scratch that is not aneprof's. Choose another --data-dir.",
                root_.string());
  }
  make_private_directory(root_);
  lock_ = claim_exclusively(lock_path, root_, "--data-dir");
  fs::remove_all(scratch());
  fs::create_directories(scratch());
}

void DataDirectory::require_no_fleet_mark() const {
  if (!fs::exists(fleet_mark_file())) return;
  throw Error(
      ErrorCode::invalid_request,
      "{:?} is the folder of a fleet's machine. Give its --database. To leave the fleet, remove {:?}.",
      root_.string(), fleet_mark_file().filename().string());
}

void DataDirectory::require_the_database_of_its_blobs() const {
  // A new database would have no tokens, and clean-up would find every model unused.
  if ((!fs::exists(database_) || fs::is_empty(database_)) && fs::exists(blobs()) && !fs::is_empty(blobs())) {
    throw Error(ErrorCode::internal,
                "The database {:?} is missing or empty, though {:?} has files. Put it back, check "
                "--database, or restore a backup into a new --data-dir.",
                database_.string(), blobs().string());
  }
}

std::string DataDirectory::id() const {
  const fs::path file = root_ / "folder-id";
  if (first_line_of(file).empty()) write_file(file, new_uuid() + '\n');
  struct stat facts{};
  ::stat(file.c_str(), &facts);
  return fmt::format("{} {} {}", first_line_of(file), facts.st_ino, hardware_id());
}

}  // namespace aneprof
