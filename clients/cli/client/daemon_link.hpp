#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "clients/cli/web/http_client.hpp"

namespace aneprof {

// Holds one daemon's address and token, and retries requests while that daemon restarts.
class DaemonLink {
 public:
  static DaemonLink at_url(std::string url, const std::string& ca_file = "");
  // Links to whichever daemon has that data folder open. Uses the owner's token unless ANEPROF_TOKEN is set.
  static DaemonLink of_folder(std::filesystem::path data_directory);

  // The URL is empty for a data folder that no daemon has open.
  const std::string& url() const { return url_; }

  // A request's `url` is only the path here. Throws NoDaemon.
  HttpResponse send_once(HttpRequest request);
  // Retries for ANEPROF_RETRY_S, or by default for 120 s if the daemon has answered before. The request must
  // be safe to repeat.
  HttpResponse send(HttpRequest request);

 private:
  DaemonLink() = default;

  void read_folder();

  std::optional<std::filesystem::path> folder_;
  std::string url_;
  std::string owner_token_;
  TlsTrust trust_;
  bool has_answered_ = false;
  HttpClient http_;
};

}  // namespace aneprof
