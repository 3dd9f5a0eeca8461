#pragma once

#include <memory>
#include <optional>
#include <string>

#include "clients/cli/service/service_manager.hpp"
#include "core/documents/lab/service_status.hpp"

namespace aneprof {

// The daemon as a service of this machine, whether or not it is installed.
class Service {
 public:
  // The LaunchDaemon, if that is asked for or is the one installed. Otherwise this account's own.
  static Service find(bool system);

  const ServiceLayout& layout() const { return layout_; }
  bool is_installed() const;
  ServiceStatus status() const;
  // That of whichever daemon has the service's data folder open, be it the service or not.
  std::optional<std::string> serving_url() const;

  // Also replaces an earlier installation. Each of these can be repeated.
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
