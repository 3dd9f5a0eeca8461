#pragma once

#include <optional>

#include "clients/cli/client/client_options.hpp"
#include "clients/cli/client/daemon_client.hpp"
#include "core/system/child_process.hpp"

namespace aneprof {

std::filesystem::path local_data_directory();

// Connects to the daemon at the given URL, or else to this machine's daemon, which is started if it is not
// running. Where the service is installed, the service is this machine's daemon.
DaemonClient connect_to_daemon(const ClientOptions& options);

// Connects like connect_to_daemon(), or with --data-dir to that folder's daemon. If the folder has none
// running, starts one on loopback that runs no jobs, and stops it in the destructor.
class BorrowedDaemon {
 public:
  enum class NewFolder : std::uint8_t { refused, made };

  explicit BorrowedDaemon(const DataFolderOptions& options, NewFolder new_folder = NewFolder::refused);
  BorrowedDaemon(const BorrowedDaemon&) = delete;
  BorrowedDaemon& operator=(const BorrowedDaemon&) = delete;
  ~BorrowedDaemon();

  DaemonClient& client() { return client_; }

 private:
  DaemonClient open_folder(const std::filesystem::path& folder, NewFolder new_folder);

  std::optional<ChildProcess> process_;
  DaemonClient client_;
};

}  // namespace aneprof
