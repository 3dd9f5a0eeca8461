#pragma once

#include <optional>

#include "clients/cli/client/client_options.hpp"
#include "clients/cli/client/daemon_client.hpp"
#include "core/system/child_process.hpp"

namespace aneprof {

std::filesystem::path local_data_directory();

// The daemon at the given URL. Without one, this machine's, which is started first if none is running:
// the service, where one is installed.
DaemonClient connect_to_daemon(const ClientOptions& options);

// The same, but with --data-dir it is that folder's daemon. If none runs, one is started on loopback. It
// runs no job, and is stopped again when this goes.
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
