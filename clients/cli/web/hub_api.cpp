#include "clients/cli/web/hub_api.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <regex>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr long range_not_satisfiable = 416;

// `hf auth login` leaves the token in a file.
std::string find_token() {
  const fs::path home =
      environment_value("HF_HOME").value_or(environment_value("HOME").value_or("") + "/.cache/huggingface");
  std::string token =
      boost::algorithm::trim_copy(environment_value("HF_TOKEN").value_or(first_line_of(home / "token")));
  if (std::ranges::all_of(token, [](unsigned char letter) { return std::isgraph(letter) != 0; }))
    return token;
  throw Error(ErrorCode::invalid_path,
              "HF_TOKEN holds more than a token, which is one word that starts with hf_.");
}

std::string encoded_path(const std::string& path) {
  return std::regex_replace(percent_encoded(path), std::regex("%2F"), "/");
}

[[noreturn]] void refuse_answer(const HubAddress& address) {
  throw Error(ErrorCode::invalid_path,
              "{}: the answer is not one that the Hub gives. Check HF_ENDPOINT and any proxy.",
              address.text());
}

}  // namespace

HubApi::HubApi()
    : endpoint_(boost::algorithm::trim_right_copy_if(
          environment_value("HF_ENDPOINT").value_or("https://huggingface.co"),
          [](char letter) { return letter == '/'; })),
      token_(find_token()) {}

std::string HubApi::commit_of(const HubAddress& address) try {
  const std::string url = fmt::format("{}/api/models/{}/revision/{}", endpoint_, address.repository,
                                      percent_encoded(address.revision));
  std::string commit = json::parse(get({.url = url}, address).body).at("sha");
  if (!std::regex_match(commit, std::regex("[0-9a-f]{40}"))) refuse_answer(address);
  return commit;
} catch (const json::exception&) {
  refuse_answer(address);
}

std::vector<HubFile> HubApi::list_files(const HubAddress& address) try {
  constexpr std::size_t most_files = 100'000;
  std::vector<HubFile> files;
  std::string url =
      fmt::format("{}/api/models/{}/tree/{}?recursive=true", endpoint_, address.repository, address.revision);
  for (std::size_t entries = 0; entries < most_files; ++entries) {
    const HttpResponse page = get({.url = url}, address);
    for (const json& entry : json::parse(page.body)) {
      ++entries;
      if (entry.at("type") != "file") continue;
      files.push_back({.path = entry.at("path"),
                       .size_bytes = entry.at("size"),
                       .sha256 = entry.value("/lfs/oid"_json_pointer, "")});
      if (!is_plain_relative_path(files.back().path)) refuse_answer(address);
    }
    const std::size_t end = page.link.find(R"(>; rel="next")");
    if (end == std::string::npos) return files;
    // Only the query is taken, so that the token goes to no other host.
    const std::size_t query = page.link.rfind('?', end);
    if (query == std::string::npos) refuse_answer(address);
    url = url.substr(0, url.find('?')) + page.link.substr(query, end - query);
  }
  throw Error(ErrorCode::invalid_path, "{} has more than {} files.", address.text(), most_files);
} catch (const json::exception&) {
  refuse_answer(address);
}

void HubApi::download(const HubAddress& address, const HubFile& file, const fs::path& partial) {
  const Descriptor output = Descriptor::open(partial, O_WRONLY | O_CREAT | O_APPEND);
  const auto size_so_far = [&] { return static_cast<std::int64_t>(fs::file_size(partial)); };
  const auto fetch_the_rest = [&] {
    const std::int64_t start = size_so_far();
    const auto tell = [&](std::int64_t bytes) {
      show_status(fmt::format("Downloading {}: {} of {}", file.path, bytes_text(start + bytes),
                              bytes_text(file.size_bytes)));
    };
    return get({.url = fmt::format("{}/{}/resolve/{}/{}", endpoint_, address.repository, address.revision,
                                   encoded_path(file.path)),
                .receive = [&](std::string_view bytes) { output.write_all(bytes); },
                .on_progress = tell,
                .resume_from = start},
               address)
        .status;
  };
  if (size_so_far() < file.size_bytes && fetch_the_rest() == range_not_satisfiable) {
    fs::resize_file(partial, 0);
    fetch_the_rest();
  }
  if (size_so_far() == file.size_bytes &&
      (file.sha256.empty() || digest_of_file(partial).hex() == file.sha256))
    return;
  fs::remove(partial);
  throw Error(ErrorCode::invalid_path,
              "{}: the download of {:?} is not the file that the Hub lists, and was thrown away. Try again.",
              address.text(), file.path);
}

// libcurl drops the token when a redirect leads to another host, as the Hub's do for large files.
HttpResponse HubApi::get(HttpRequest request, const HubAddress& address) {
  if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
  HttpResponse response;
  try {
    response = client_.download(request);
  } catch (const Error& error) {
    throw Error(error.code(), "{} could not be downloaded: {}. Run the command again to go on from there.",
                address.text(), error.what());
  }
  if (response.is_success() || (request.resume_from > 0 && response.status == range_not_satisfiable))
    return response;
  std::string_view advice = "Try again later.";
  if (response.status == 404) advice = "Check the name and the revision.";
  if (response.status == 401 || response.status == 403)
    advice = token_.empty() ? "Check the name. If it is private or gated, set HF_TOKEN."
                            : "Check the name, and that your token may read it.";
  throw Error(ErrorCode::invalid_path, "{}: the Hub answered with status {}. {}", address.text(),
              response.status, advice);
}

}  // namespace aneprof
