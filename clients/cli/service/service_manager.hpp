#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/protocol/daemon_address.hpp"

namespace aneprof {

struct ServiceLayout {
  // As in Machine::service.
  std::string kind;
  std::filesystem::path definition;
  std::filesystem::path data;
  std::filesystem::path logs;

  std::filesystem::path config() const { return data / config_file_name; }
  std::filesystem::path log() const { return logs / "aneprofd.log"; }
  // What the daemon says when it cannot start, or as it crashes.
  std::filesystem::path stderr_log() const { return logs / "stderr.log"; }
  std::vector<std::string> daemon_command() const;
};

// launchd or systemd.
class ServiceManager {
 public:
  virtual ~ServiceManager() = default;

  virtual ServiceLayout layout() const = 0;
  // Whose the daemon is, where that is not whoever installs it.
  virtual std::optional<std::string> account() const { return std::nullopt; }
  virtual std::string definition() const = 0;
  // Once the definition has been written, and before it is removed.
  virtual void enable() = 0;
  virtual void disable() = 0;
  // Returns before the daemon answers.
  virtual void start() = 0;
  // Returns once it has gone.
  virtual void stop() = 0;
};

std::unique_ptr<ServiceManager> launch_agent();
std::unique_ptr<ServiceManager> launch_daemon();
std::unique_ptr<ServiceManager> systemd_user_unit();

std::filesystem::path home_directory();

// A template of launchd/, with each {name} replaced. The values are escaped already.
std::string fill_template(const std::string& name, const std::map<std::string, std::string>& values);

// Throws with what the command printed, and then the advice.
void require_command(const std::vector<std::string>& words, std::string_view advice = "");

// Polls, since neither manager can tell us of a change. Returns false if the timeout runs out.
bool wait_until(const std::function<bool()>& condition);

}  // namespace aneprof
