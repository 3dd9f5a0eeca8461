#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;
  std::optional<std::string> body;
  std::optional<std::filesystem::path> file;
  // Takes a successful response's body as it arrives.
  std::function<void(std::string_view)> receive;
  // Called at least once a second with the bytes moved. Either function may throw to end the transfer.
  std::function<void(std::int64_t)> on_progress;
};

// How a server proves who it is. With neither, by the system's authorities.
struct TlsTrust {
  std::optional<std::string> authority_file;
  std::optional<std::string> public_key_file;
};

struct HttpResponse {
  long status = 0;
  std::string body;

  bool is_success() const { return status / 100 == 2; }
};

// Keeps its connection open between requests.
class HttpClient {
 public:
  HttpClient();

  // Throws NoDaemon if no whole response came.
  HttpResponse send(const HttpRequest& request, const TlsTrust& trust);

  // From the web: it follows redirects and uses the proxy that the environment names. Throws an Error.
  HttpResponse download(const HttpRequest& request);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

struct WebAddress {
  // Without the credentials and the query, which may be secret.
  std::string shown;
  std::string file_name;
};

// Nothing unless it is an http or https URL.
std::optional<WebAddress> parse_web_address(const std::string& url);

std::string percent_encoded(std::string_view text);

}  // namespace aneprof
