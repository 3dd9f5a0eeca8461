#include "clients/cli/web/download.hpp"

#include <fcntl.h>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "clients/cli/web/http_client.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"
#include "core/system/sha256.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

Digest fetch_into(const std::filesystem::path& file, const std::string& url, const std::string& shown) try {
  const Descriptor output = Descriptor::open(file, O_WRONLY | O_CREAT | O_EXCL);
  Sha256 hash;
  const auto receive = [&](std::string_view bytes) {
    output.write_all(bytes);
    hash.add(bytes);
  };
  const auto tell = [&](std::int64_t bytes) {
    show_status(fmt::format("Downloading {}: {}", file.filename().string(), bytes_text(bytes)));
  };
  const HttpResponse response = HttpClient().download({.url = url, .receive = receive, .on_progress = tell});
  if (!response.is_success())
    throw Error(ErrorCode::invalid_path, "the server answered with status {}", response.status);
  return hash.finish();
} catch (const Error& error) {
  throw Error(error.code(), "{} could not be downloaded: {}.", shown, error.what());
}

}  // namespace

std::filesystem::path cached_download(const std::string& url, const Digest& expected,
                                      const std::string& file_name) {
  const std::filesystem::path cache =
      std::filesystem::path(environment_value("ANEPROF_CACHE_DIR").value_or(default_cache_directory())) /
      "downloads";
  std::filesystem::path file = cache / expected.hex() / file_name;
  if (std::filesystem::is_regular_file(file) && digest_of_file(file) == expected) return file;

  std::filesystem::create_directories(cache);
  const TemporaryDirectory partial(cache);
  const std::string shown = parse_web_address(url).value().shown;
  const Digest found = fetch_into(partial.path() / file_name, url, shown);
  if (found != expected) {
    throw Error(ErrorCode::digest_mismatch,
                "The download from {} has the SHA-256 {}, and not {}. It was thrown away. If the file was "
                "meant to change, update `sha256`.",
                shown, found.hex(), expected.hex());
  }
  std::filesystem::create_directories(file.parent_path());
  std::filesystem::rename(partial.path() / file_name, file);
  return file;
}

}  // namespace aneprof
