#include "clients/cli/service/service.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/local/environment.hpp"
#include "clients/cli/local/external_command.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Asks aneprofd for the initial settings file, because only the daemon knows which settings exist.
std::string first_config(const ServiceLayout& layout) {
  const CommandResult printed = run_command({layout.daemon_command().front(), "--print-config"});
  if (!printed.succeeded) throw Error(ErrorCode::internal, "aneprofd does not start: {:?}.", printed.output);
  return printed.output + '\n';
}

bool uses_launchd() {
  return environment_value("ANEPROF_SERVICE_MANAGER").value_or(native_service_manager()) == "launchd";
}

bool is_defined(const ServiceManager& manager) {
  return fs::exists(manager.layout().definition);
}

// Neither a launchd plist nor a systemd unit can hold a control character.
void refuse_control_characters(const ServiceLayout& layout) {
  for (const std::string& word : layout.daemon_command()) {
    if (std::ranges::none_of(word, [](unsigned char byte) { return byte < ' '; })) continue;
    throw Error(ErrorCode::invalid_path, "A service cannot use the path {:?}, which has a control character.",
                word);
  }
}

void give_to(const std::string& account, const fs::path& path) {
  const passwd* user = ::getpwnam(account.c_str());
  if (user == nullptr) throw Error(ErrorCode::invalid_request, "There is no account called {:?}.", account);
  if (::lchown(path.c_str(), user->pw_uid, user->pw_gid) != 0)
    throw_errno(fmt::format("Cannot hand over {:?}", path.string()));
}

}  // namespace

Service Service::find(bool system) {
  if (!uses_launchd()) {
    if (system)
      throw Error(ErrorCode::invalid_request,
                  "--system is for macOS. Here, `loginctl enable-linger` starts your units at boot.");
    return Service(systemd_user_unit());
  }
  const bool has_daemon = is_defined(*launch_daemon());
  if (system && !has_daemon && is_defined(*launch_agent())) {
    throw Error(ErrorCode::invalid_request,
                "The service is installed as a LaunchAgent. Leave out --system, or first run `aneprof "
                "service uninstall`.");
  }
  return Service(system || has_daemon ? launch_daemon() : launch_agent());
}

bool Service::is_installed() const {
  return is_defined(*manager_);
}

ServiceStatus Service::status() const {
  if (::access(layout_.data.c_str(), X_OK) != 0 && errno == EACCES)
    throw Error(ErrorCode::forbidden,
                "The service is another account's. Run this as that account, or with sudo.");
  const std::optional<std::string> url = serving_url();
  return {.kind = layout_.kind,
          .installed = is_installed(),
          .running =
              url && DaemonClient(DaemonLink::of_folder(layout_.data)).get_machine().service == layout_.kind,
          .url = url,
          .definition_file = layout_.definition,
          .config_file = layout_.config(),
          .data_directory = layout_.data,
          .log_file = layout_.log()};
}

std::optional<std::string> Service::serving_url() const {
  DaemonClient daemon(DaemonLink::of_folder(layout_.data));
  return daemon.is_serving() ? std::optional(daemon.url()) : std::nullopt;
}

void Service::install() {
  // sudo may keep HOME, and root's files there would lock the user out of their own data.
  if (!manager_->account() && ::geteuid() == 0 && environment_value("SUDO_USER")) {
    throw Error(ErrorCode::invalid_request, "Run this without sudo, or add --system.");
  }
  refuse_control_characters(layout_);
  const std::string definition = manager_->definition();
  refuse_a_rival();
  const bool was_installed = is_installed();
  if (was_installed) manager_->stop();
  // launchd refuses a definition that others can write to.
  ::umask(S_IWGRP | S_IWOTH);
  make_folders();
  fs::create_directories(layout_.definition.parent_path());
  write_file(layout_.definition, definition);
  try {
    manager_->enable();
  } catch (const std::exception&) {
    // A leftover definition would make every later command try to start a service that cannot run.
    if (!was_installed) fs::remove(layout_.definition);
    throw;
  }
  start();
}

void Service::uninstall() {
  if (!is_installed()) return;
  manager_->stop();
  manager_->disable();
  fs::remove(layout_.definition);
}

std::string Service::start() {
  require_installed();
  refuse_a_rival();
  std::optional<std::string> url = serving_url();
  if (url) return *url;
  // The service manager never trims this file. Removing it here means that any text in it is from this start.
  std::error_code absent;
  fs::remove(layout_.stderr_log(), absent);
  manager_->start();
  std::string complaint;
  wait_until([&] {
    complaint = first_line_of(layout_.stderr_log());
    url = serving_url();
    return url || !complaint.empty();
  });
  if (url) return *url;
  throw NoDaemon(
      fmt::format("The service did not start{}{}. See `aneprof service logs`, and its settings in {:?}.",
                  complaint.empty() ? "" : ": ",
                  boost::algorithm::trim_right_copy_if(complaint, [](char letter) { return letter == '.'; }),
                  layout_.config().string()));
}

void Service::stop() {
  require_installed();
  manager_->stop();
}

void Service::require_installed() const {
  if (!is_installed())
    throw Error(ErrorCode::not_found, "The service is not installed. Run `aneprof service install`.");
}

void Service::refuse_a_rival() const {
  const ServiceStatus now = status();
  if (!now.url || now.running) return;
  throw Error(ErrorCode::invalid_request,
              "An aneprofd that is not the service has its data folder open, at {}. Stop it with `pkill "
              "aneprofd`, and try again. No job is lost.",
              *now.url);
}

void Service::make_folders() const {
  fs::create_directories(layout_.data);
  fs::create_directories(layout_.logs);
  if (!fs::exists(fs::symlink_status(layout_.config()))) write_file(layout_.config(), first_config(layout_));
  const std::optional<std::string> account = manager_->account();
  if (!account) return;
  for (const fs::path& path : {layout_.data, layout_.logs, layout_.config()}) {
    give_to(*account, path);
  }
}

}  // namespace aneprof
