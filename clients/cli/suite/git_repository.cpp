#include "clients/cli/suite/git_repository.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <regex>

#include "clients/cli/external_command.hpp"

namespace aneprof {
namespace {

// How far back a base is sought. schemas/batch-request.json allows more.
constexpr const char* ancestry_limit = "--max-count=100";

}  // namespace

std::vector<std::string> GitRepository::lines_of(std::vector<std::string> arguments) const try {
  arguments.insert(arguments.begin(), {"git", "-C", folder_});
  const CommandResult result = run_command(arguments, Captured::standard_output);
  std::vector<std::string> lines;
  if (result.succeeded && !result.output.empty())
    boost::algorithm::split(lines, result.output, boost::algorithm::is_any_of("\n"));
  return lines;
} catch (const std::system_error&) {
  // Git is not installed, which trouble() tells.
  return {};
}

std::optional<std::string> GitRepository::line_of(std::vector<std::string> arguments) const {
  const std::vector<std::string> lines = lines_of(std::move(arguments));
  return lines.empty() ? std::nullopt : std::optional(lines.front());
}

std::optional<std::string> GitRepository::commit_of(const std::string& revision) const {
  return line_of({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
}

std::string GitRepository::trouble() const try {
  const std::string output = run_command({"git", "-C", folder_, "rev-parse", "--verify", "HEAD"}).output;
  return output.substr(0, output.find('\n'));
} catch (const std::system_error& error) {
  return error.what();
}

std::optional<std::string> GitRepository::current_branch() const {
  return line_of({"branch", "--show-current"});
}

std::optional<std::string> GitRepository::default_branch() const {
  // In a clone of one branch, origin/HEAD is whichever branch that was.
  if (!line_of({"config", "--get-all", "remote.origin.fetch", "[*]"})) return std::nullopt;
  return line_of({"for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD"});
}

std::optional<std::string> GitRepository::web_address() const {
  static const std::regex over_http(R"((https?://)(?:[^/]*@)?([^/@ ]+/[^ ?#]+?)(?:\.git)?/?)");
  static const std::regex over_ssh(R"((?:ssh://)?[^/@]+@([^/:@ ]+)(?::\d+/|[:/])([^ ?#]+?)(?:\.git)?/?)");
  const std::string origin = line_of({"config", "--get", "remote.origin.url"}).value_or("");
  std::smatch parts;
  if (std::regex_match(origin, parts, over_http)) return parts.format("$1$2");
  if (std::regex_match(origin, parts, over_ssh)) return parts.format("https://$1/$2");
  return std::nullopt;
}

std::vector<std::string> GitRepository::tips_of(const std::string& branch) const {
  std::vector<std::string> tips;
  for (const char* prefix : {"refs/heads/", "refs/remotes/origin/"}) {
    if (const std::optional<std::string> tip = commit_of(prefix + branch)) tips.push_back(*tip);
  }
  return tips;
}

std::optional<std::string> GitRepository::merge_base_with(const std::vector<std::string>& tips) const {
  std::vector<std::string> arguments = {"merge-base", "HEAD"};
  arguments.insert(arguments.end(), tips.begin(), tips.end());
  return line_of(arguments);
}

std::vector<std::string> GitRepository::ancestry_of(const std::string& commit) const {
  return lines_of({"rev-list", "--first-parent", ancestry_limit, commit, "--"});
}

// A rebase stamps many commits with one second. A microsecond for each earlier one keeps them in order.
std::optional<Timestamp> GitRepository::time_of(const std::string& commit) const {
  const std::vector<std::string> times = lines_of(
      {"log", "--first-parent", "--max-count=1000", "--no-show-signature", "--format=%ct", commit, "--"});
  if (times.empty()) return std::nullopt;
  const auto other =
      std::ranges::find_if(times, [&](const std::string& time) { return time != times.front(); });
  return Timestamp((std::stoll(times.front()) * 1'000'000) + (other - times.begin() - 1));
}

bool GitRepository::has_uncommitted_changes() const {
  return line_of({"status", "--porcelain", "--untracked-files=no"}).has_value();
}

}  // namespace aneprof
