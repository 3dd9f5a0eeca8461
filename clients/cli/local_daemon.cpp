#include "clients/cli/local_daemon.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <array>

#include "clients/cli/environment.hpp"
#include "clients/cli/exit_status.hpp"
#include "clients/cli/service/service.hpp"
#include "clients/cli/status_line.hpp"
#include "core/documents/daemon_address.hpp"
#include "core/system/child_process.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Empty if the pipe closes first.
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

std::string start_daemon(const fs::path& log_path, const Descriptor& log) {
  const Descriptor nothing = Descriptor::open("/dev/null", O_RDONLY);
  Pipe output = Pipe::create();
  ChildProcess daemon(program_directory() / "aneprofd", {},
                      {nothing.number(), output.writer.number(), log.number()});
  output.writer.close();
  const std::string line = read_line(output.reader);
  if (!line.starts_with(listening_announcement)) {
    throw NoDaemon("The local daemon did not start. " + last_line_of(log_path));
  }
  std::string url = line.substr(listening_announcement.size());
  print_notice(fmt::format("Started aneprofd at {}, with its log in {:?}. `kill {}` stops it.", url,
                           log_path.string(), daemon.id()));
  daemon.detach();
  return url;
}

// Those two variables describe a daemon of the user's own.
std::optional<std::string> find_or_start_service() {
  if (environment_value("ANEPROF_LISTEN") || environment_value("ANEPROF_DATA_DIR") ||
      !environment_value("HOME"))
    return std::nullopt;
  Service service = Service::find(false);
  if (!service.is_installed()) return std::nullopt;
  if (std::optional<std::string> url = service.serving_url()) return url;
  try {
    std::string url = service.start();
    print_notice(fmt::format("Started the service at {}.", url));
    return url;
  } catch (const Error& error) {
    throw NoDaemon(fmt::format("The service did not start. {}", error.what()));
  }
}

std::string find_or_start_local_daemon() try {
  if (const std::optional<std::string> service = find_or_start_service()) return *service;
  std::string url =
      "http://" + environment_value("ANEPROF_LISTEN").value_or(std::string(default_listen_address));
  if (DaemonClient(url).is_serving()) return url;

  const std::optional<std::string> chosen = environment_value("ANEPROF_DATA_DIR");
  const fs::path directory = chosen ? fs::path(*chosen) : default_data_directory();
  fs::create_directories(directory);
  // Of several commands that start at once, one starts the daemon and the rest find it.
  const Descriptor turn = Descriptor::open(directory, O_RDONLY);
  ::flock(turn.number(), LOCK_EX);
  if (DaemonClient(url).is_serving()) return url;
  const fs::path log_path = directory / "daemon.log";
  return start_daemon(log_path, Descriptor::open(log_path, O_WRONLY | O_CREAT | O_APPEND));
} catch (const std::system_error& error) {
  throw NoDaemon(fmt::format("The local daemon did not start. {}", error.what()));
}

}  // namespace

DaemonClient connect_to_daemon(const std::string& url) {
  return DaemonClient(url.empty() ? find_or_start_local_daemon() : url);
}

}  // namespace aneprof
