#pragma once

#include <memory>
#include <optional>
#include <string>

#include "clients/cli/service/service_manager.hpp"
#include "core/documents/lab/service_status.hpp"

namespace aneprof {

// Represents the daemon as a service of this machine, whether or not the service is installed.
class Service {
 public:
  // Returns the LaunchDaemon if `system` is set or one is installed, and otherwise this account's service.
  static Service find(bool system);

  const ServiceLayout& layout() const { return layout_; }
  bool is_installed() const;
  ServiceStatus status() const;
  // Returns the URL of whichever daemon has the service's data folder open, even if it is not the service.
  std::optional<std::string> serving_url() const;

  // install() replaces any earlier installation. It is safe to repeat, as are uninstall, start and stop.
  void install();
  void uninstall();
  // Returns the URL once the daemon answers.
  std::string start();
  void stop();

 private:
  explicit Service(std::unique_ptr<ServiceManager> manager)
      : manager_(std::move(manager)), layout_(manager_->layout()) {}

  void require_installed() const;
  void refuse_a_rival() const;
  void make_folders() const;

  std::unique_ptr<ServiceManager> manager_;
  ServiceLayout layout_;
};

}  // namespace aneprof
