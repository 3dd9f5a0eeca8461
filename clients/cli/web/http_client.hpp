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
  // Is called at least once a second with the bytes transferred. Either callback may throw to abort.
  std::function<void(std::int64_t)> on_progress;
  // A download asks only for the bytes from here on. A server that cannot do that gives the status 416.
  std::int64_t resume_from = 0;
};

// Says how to verify a server's certificate. If neither file is set, the system's authorities are used.
struct TlsTrust {
  std::optional<std::string> authority_file;
  std::optional<std::string> public_key_file;
};

struct HttpResponse {
  long status = 0;
  std::string body;
  // A download has the Link header, by which a long list names its next page.
  std::string link;

  bool is_success() const { return status / 100 == 2; }
};

// Keeps its connection open between requests.
class HttpClient {
 public:
  HttpClient();

  // Throws NoDaemon if no complete response arrives.
  HttpResponse send(const HttpRequest& request, const TlsTrust& trust);

  // Downloads from the web, following redirects and using the environment's proxy. Throws an Error.
  HttpResponse download(const HttpRequest& request);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

struct WebAddress {
  // This is the URL without its credentials and query, which may be secret.
  std::string shown;
  std::string file_name;
};

// Returns nullopt unless `url` is an http or https URL.
std::optional<WebAddress> parse_web_address(const std::string& url);

std::string percent_encoded(std::string_view text);

}  // namespace aneprof
