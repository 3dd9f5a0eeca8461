#include "clients/cli/client/daemon_link.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <thread>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/documents/lab/problem.hpp"
#include "core/json/json_text.hpp"
#include "core/protocol/daemon_address.hpp"
#include "core/system/files.hpp"
#include "core/system/stopwatch.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

// This is long enough for launchd to restart the daemon, and for most reboots.
constexpr double usual_retry_s = 120;

std::optional<double> chosen_retry_s() {
  const std::optional<std::string> text = environment_value("ANEPROF_RETRY_S");
  if (!text) return std::nullopt;
  char* end = nullptr;
  const double seconds = std::strtod(text->c_str(), &end);
  if (*end == '\0' && seconds >= 0) return seconds;
  throw Error(ErrorCode::invalid_request, "ANEPROF_RETRY_S takes a number of seconds, and not {:?}.", *text);
}

// Trims the token, because a pasted secret often ends with a line break.
std::optional<std::string> chosen_token() {
  std::string token = boost::algorithm::trim_copy(environment_value("ANEPROF_TOKEN").value_or(""));
  if (token.empty()) return std::nullopt;
  if (std::ranges::all_of(token, [](unsigned char letter) { return std::isgraph(letter) != 0; }))
    return token;
  throw Error(ErrorCode::invalid_request,
              "ANEPROF_TOKEN holds more than a token, which is one word that starts with anp_.");
}

std::string code_of_problem(const HttpResponse& response) try {
  return from_json_text<Problem>(response.body).code;
} catch (const Error&) {
  return "";
}

// These statuses come from a daemon that is stopping, has too many connections, has lost its database or has
// a full queue, or from a proxy that cannot reach the daemon.
bool is_worth_retrying(const HttpResponse& response) {
  return (response.status == 429 || (response.status >= 502 && response.status <= 504)) &&
         code_of_problem(response) != name_of(ErrorCode::draining);
}

}  // namespace

DaemonLink DaemonLink::at_url(std::string url, const std::string& ca_file) {
  DaemonLink link;
  link.url_ = std::move(url);
  link.url_.erase(link.url_.find_last_not_of('/') + 1);
  link.trust_.authority_file = ca_file.empty() ? environment_value("ANEPROF_CA_FILE") : ca_file;
  return link;
}

DaemonLink DaemonLink::of_folder(std::filesystem::path data_directory) {
  DaemonLink link;
  link.folder_ = std::move(data_directory);
  link.read_folder();
  return link;
}

// The daemon rewrites these files each time it starts.
void DaemonLink::read_folder() {
  url_ = first_line_of(*folder_ / url_file_name);
  owner_token_ = first_line_of(*folder_ / owner_token_file_name);
  trust_.public_key_file = *folder_ / public_key_file_name;
}

HttpResponse DaemonLink::send_once(HttpRequest request) {
  if (folder_) read_folder();
  if (folder_ && url_.empty()) throw NoDaemon(fmt::format("No daemon has {:?} open.", folder_->string()));
  request.url.insert(0, url_);
  if (const std::string token = chosen_token().value_or(owner_token_); !token.empty())
    request.headers.push_back("Authorization: Bearer " + token);
  try {
    HttpResponse response = http_.send(request, trust_);
    has_answered_ = true;
    return response;
  } catch (const UntrustedDaemon&) {
    throw;
  } catch (const NoDaemon& fault) {
    throw NoDaemon(fmt::format("No daemon answers at {}: {}. Start aneprofd, or check --url and ANEPROF_URL.",
                               url_, fault.what()));
  }
}

HttpResponse DaemonLink::send(HttpRequest request) {
  // Bytes that were passed to `receive` cannot be taken back, so a partial download is not retried.
  bool has_received = false;
  if (request.receive) {
    request.receive = [&has_received, receive = request.receive](std::string_view bytes) {
      has_received = true;
      receive(bytes);
    };
  }
  const double timeout_s = chosen_retry_s().value_or(has_answered_ ? usual_retry_s : 0);
  std::optional<Stopwatch> away;
  for (std::chrono::milliseconds pause(50);; pause = std::min(2 * pause, std::chrono::milliseconds(2000))) {
    const bool is_last_try = is_interrupted() || (away ? away->seconds() : 0) >= timeout_s;
    std::string_view trouble = "The daemon is away";
    try {
      HttpResponse response = send_once(request);
      if (is_last_try || !is_worth_retrying(response)) return response;
      if (code_of_problem(response) == name_of(ErrorCode::store_unavailable))
        trouble = "The daemon's storage is away";
      if (response.status == 429) trouble = "The queue is full";
    } catch (const UntrustedDaemon&) {
      throw;
    } catch (const NoDaemon&) {
      if (is_last_try || has_received) throw;
    }
    if (!away) {
      print_notice(fmt::format("{}. Trying again for up to {} s.", trouble, timeout_s));
      away.emplace();
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace aneprof
