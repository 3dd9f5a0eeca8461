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
  // `kind` has the same values as Machine::service.
  std::string kind;
  std::filesystem::path definition;
  std::filesystem::path data;
  std::filesystem::path logs;

  std::filesystem::path config() const { return data / config_file_name; }
  std::filesystem::path log() const { return logs / "aneprofd.log"; }
  // This file gets what the daemon prints when it cannot start, or as it crashes.
  std::filesystem::path stderr_log() const { return logs / "stderr.log"; }
  std::vector<std::string> daemon_command() const;
};

// Controls the service through launchd or systemd.
class ServiceManager {
 public:
  virtual ~ServiceManager() = default;

  virtual ServiceLayout layout() const = 0;
  // Returns the account that the daemon runs as, or nullopt if that is whoever installs it.
  virtual std::optional<std::string> account() const { return std::nullopt; }
  virtual std::string definition() const = 0;
  // Call enable() after the definition is written, and disable() before it is removed.
  virtual void enable() = 0;
  virtual void disable() = 0;
  // Returns before the daemon answers.
  virtual void start() = 0;
  // Returns once the daemon has exited.
  virtual void stop() = 0;
};

std::unique_ptr<ServiceManager> launch_agent();
std::unique_ptr<ServiceManager> launch_daemon();
std::unique_ptr<ServiceManager> systemd_user_unit();

std::filesystem::path home_directory();

// Returns a template from launchd/ with each {name} replaced. The caller must escape the values.
std::string fill_template(const std::string& name, const std::map<std::string, std::string>& values);

// Runs the command. If it fails, throws with its output followed by the advice.
void require_command(const std::vector<std::string>& words, std::string_view advice = "");

// Polls, since neither manager can tell us of a change. Returns false if the timeout runs out.
bool wait_until(const std::function<bool()>& condition);

}  // namespace aneprof
