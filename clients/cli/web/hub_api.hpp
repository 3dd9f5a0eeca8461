#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "clients/cli/web/http_client.hpp"
#include "clients/cli/web/hub_address.hpp"

namespace aneprof {

struct HubFile {
  std::string path;
  std::int64_t size_bytes = 0;
  // The Hub lists this only for a large file.
  std::string sha256;
};

// Calls the Hub at HF_ENDPOINT, with the user's token. Every call throws Error(invalid_path).
class HubApi {
 public:
  HubApi();

  std::string commit_of(const HubAddress& address);
  // These two take an address whose revision is a commit.
  std::vector<HubFile> list_files(const HubAddress& address);
  // Continues what `partial` already holds, and leaves it there if the download breaks off.
  void download(const HubAddress& address, const HubFile& file, const std::filesystem::path& partial);

 private:
  HttpResponse get(HttpRequest request, const HubAddress& address);

  std::string endpoint_;
  std::string token_;
  HttpClient client_;
};

}  // namespace aneprof
