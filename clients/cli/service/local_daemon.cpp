
#include "clients/cli/service/local_daemon.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/local/environment.hpp"
#include "clients/cli/service/service.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/protocol/daemon_address.hpp"
#include "core/system/child_process.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* local_log_name = "daemon.log";

// Returns an empty string if the pipe closes before the line ends.
std::string read_line(const Descriptor& pipe) {
  std::string line;
  std::array<char, 1> byte{};
  while (!pipe.read_some(byte).empty()) {
    if (byte[0] == '\n') return line;
    line += byte[0];
  }
  return "";
}

std::string last_line_of(const fs::path& file) {
  std::string text = read_file(file);
  text.erase(text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

// Returns the daemon's URL. Its log and its stderr, with any reason why it cannot start, go to daemon.log.
std::string start_daemon(const fs::path& folder, std::vector<std::string> flags,
                         std::optional<ChildProcess>& process) {
  const fs::path log_path = folder / local_log_name;
  flags.insert(flags.end(), {"--data-dir", folder, "--log-file", log_path});
  if (fs::exists(folder / config_file_name) && !environment_value("ANEPROF_CONFIG"))
    flags.insert(flags.end(), {"--config", folder / config_file_name});
  const Descriptor log = Descriptor::open(log_path, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
  const Descriptor nothing = Descriptor::open("/dev/null", O_RDONLY);
  Pipe output = Pipe::create();
  process.emplace(program_directory() / "aneprofd", flags,
                  std::vector{nothing.number(), output.writer.number(), log.number()});
  output.writer.close();
  const std::string line = read_line(output.reader);
  if (line.starts_with(listening_announcement)) return line.substr(listening_announcement.size());
  process.reset();
  throw NoDaemon("The local daemon did not start. " + last_line_of(log_path));
}

std::optional<DaemonClient> if_serving(DaemonLink link) {
  DaemonClient client(std::move(link));
  if (client.is_serving()) return client;
  return std::nullopt;
}

std::optional<DaemonClient> find_at_the_usual_address() {
  return if_serving(DaemonLink::at_url(
      "http://" + environment_value("ANEPROF_LISTEN").value_or(std::string(default_listen_address))));
}

// Skips the service if ANEPROF_LISTEN or ANEPROF_DATA_DIR is set, since they describe the user's own daemon.
std::optional<DaemonClient> find_or_start_service() {
  if (environment_value("ANEPROF_LISTEN") || environment_value("ANEPROF_DATA_DIR") ||
      !environment_value("HOME"))
    return std::nullopt;
  Service service = Service::find(false);
  if (!service.is_installed()) return std::nullopt;
  const fs::path& folder = service.layout().data;
  if (std::optional<DaemonClient> running = if_serving(DaemonLink::of_folder(folder))) return running;
  if (::access(folder.c_str(), X_OK) != 0 && errno == EACCES) {
    if (std::optional<DaemonClient> running = find_at_the_usual_address()) return running;
    throw NoDaemon(
        "The service is another account's, and does not answer at the usual address. Set ANEPROF_URL.");
  }
  try {
    print_notice(fmt::format("Started the service at {}.", service.start()));
  } catch (const Error& error) {
    throw NoDaemon(fmt::format("The service did not start. {}", error.what()));
  }
  return DaemonClient(DaemonLink::of_folder(folder));
}

DaemonClient find_or_start_local_daemon() try {
  if (std::optional<DaemonClient> service = find_or_start_service()) return std::move(*service);
  const fs::path folder = local_data_directory();
  if (std::optional<DaemonClient> own = if_serving(DaemonLink::of_folder(folder))) return std::move(*own);
  if (std::optional<DaemonClient> other = find_at_the_usual_address()) return std::move(*other);

  fs::create_directories(folder);
  // Of several commands that start at once, one starts the daemon and the rest find it.
  const Descriptor lock = Descriptor::open(folder, O_RDONLY);
  ::flock(lock.number(), LOCK_EX);
  if (std::optional<DaemonClient> own = if_serving(DaemonLink::of_folder(folder))) return std::move(*own);
  std::optional<ChildProcess> daemon;
  const std::string url = start_daemon(folder, {}, daemon);
  print_notice(fmt::format("Started aneprofd at {}, with its log in {:?}. `kill {}` stops it.", url,
                           (folder / local_log_name).string(), daemon->id()));
  daemon->detach();
  return DaemonClient(DaemonLink::of_folder(folder));
} catch (const std::system_error& error) {
  throw NoDaemon(fmt::format("The local daemon did not start. {}", error.what()));
}

}  // namespace

fs::path local_data_directory() {
  const std::optional<std::string> chosen = environment_value("ANEPROF_DATA_DIR");
  return chosen ? fs::path(*chosen) : default_data_directory();
}

DaemonClient connect_to_daemon(const ClientOptions& options) {
  // Checks ANEPROF_DASHBOARD_URL up front, so that a mistake is not found only after the measurement.
  chosen_dashboard();
  if (options.url.empty()) return find_or_start_local_daemon();
  return DaemonClient(DaemonLink::at_url(options.url, options.ca_file));
}

BorrowedDaemon::BorrowedDaemon(const DataFolderOptions& options, NewFolder new_folder)
    : client_(options.data_directory.empty() ? connect_to_daemon(options)
                                             : open_folder(options.data_directory, new_folder)) {}

BorrowedDaemon::~BorrowedDaemon() {
  if (process_ && ::kill(process_->id(), SIGTERM) == 0) process_->wait();
}

// Tries to start a daemon before looking for one, because a killed daemon's URL may belong to another by now.
DaemonClient BorrowedDaemon::open_folder(const fs::path& folder, NewFolder new_folder) {
  if (!fs::exists(folder / daemon_lock_file_name) && !fs::exists(folder / database_file_name)) {
    if (new_folder == NewFolder::refused)
      throw Error(ErrorCode::invalid_path, "{:?} is not a daemon's data folder.", folder.string());
    print_notice(fmt::format("Starting a new data folder in {:?}.", folder.string()));
    fs::create_directories(folder);
  }
  try {
    // This daemon may lack the usual daemon's settings, so its clean-up is turned off.
    start_daemon(folder, {"--listen", "127.0.0.1:0", "--clean-up-interval-s", "0", "--no-worker"}, process_);
  } catch (const NoDaemon&) {
    if (!if_serving(DaemonLink::of_folder(folder))) throw;
  }
  return DaemonClient(DaemonLink::of_folder(folder));
}

}  // namespace aneprof
