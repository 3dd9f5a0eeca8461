#include "clients/cli/suite/git_repository.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <ranges>
#include <regex>

#include "clients/cli/local/external_command.hpp"

namespace aneprof {

std::optional<std::string> GitRepository::output_of(std::vector<std::string> arguments) const try {
  arguments.insert(arguments.begin(), {"git", "-C", folder_});
  CommandResult result = run_command(arguments, Captured::standard_output);
  return result.succeeded ? std::optional(std::move(result.output)) : std::nullopt;
} catch (const std::system_error&) {
  // Git is not installed, which trouble() reports.
  return std::nullopt;
}

std::vector<std::string> GitRepository::lines_of(std::vector<std::string> arguments, char separator) const {
  const std::string output = output_of(std::move(arguments)).value_or("");
  std::vector<std::string> lines;
  for (const auto line : std::views::split(output, separator)) {
    if (!line.empty()) lines.emplace_back(line.begin(), line.end());
  }
  return lines;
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

bool GitRepository::is_origin_a_working_copy() const {
  std::string origin = line_of({"config", "--get", "remote.origin.url"}).value_or("");
  if (constexpr std::string_view scheme = "file://"; origin.starts_with(scheme))
    origin.erase(0, scheme.size());
  std::error_code unreadable;
  return origin.starts_with('/') && std::filesystem::exists(origin + "/.git", unreadable);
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

std::vector<std::string> GitRepository::ancestry_of(const std::string& commit, int most) const {
  return lines_of({"rev-list", "--first-parent", fmt::format("--max-count={}", most), commit, "--"});
}

// A rebase gives many commits the same second. Adding a microsecond per earlier commit keeps them in order.
std::optional<Timestamp> GitRepository::time_of(const std::string& commit) const {
  const std::vector<std::string> times = lines_of(
      {"log", "--first-parent", "--max-count=1000", "--no-show-signature", "--format=%ct", commit, "--"});
  if (times.empty()) return std::nullopt;
  const auto other =
      std::ranges::find_if(times, [&](const std::string& time) { return time != times.front(); });
  return Timestamp((std::stoll(times.front()) * 1'000'000) + (other - times.begin() - 1));
}

bool GitRepository::is_contained_in(const std::string& commit, const std::vector<std::string>& tips) const {
  return std::ranges::any_of(tips, [&](const std::string& tip) {
    return output_of({"merge-base", "--is-ancestor", commit, tip}).has_value();
  });
}

std::optional<std::string> GitRepository::branch_named_by(const std::string& revision) const {
  static const std::regex branch_reference("refs/(?:heads|remotes/[^/]+)/(.+)");
  const std::string reference =
      line_of({"rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision}).value_or("");
  std::smatch parts;
  return std::regex_match(reference, parts, branch_reference) ? std::optional(parts[1].str()) : std::nullopt;
}

std::optional<std::string> GitRepository::first_commit() const {
  if (line_of({"rev-parse", "--is-shallow-repository"}) != "false") return std::nullopt;
  return line_of({"rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"});
}

std::vector<std::string> GitRepository::fork_points() const {
  constexpr std::int64_t longest_sleep_s = std::int64_t{90} * 86'400;
  const std::int64_t now_s = time_of("HEAD").value_or(Timestamp()).microseconds() / 1'000'000;
  std::set<std::string> points;
  for (const std::string& line :
       lines_of({"for-each-ref", "--no-merged=HEAD", "--sort=-committerdate", "--count=200",
                 "--format=%(committerdate:unix) %(objectname)", "refs/heads", "refs/remotes"})) {
    if (now_s - std::strtoll(line.c_str(), nullptr, 10) > longest_sleep_s) break;
    if (const auto point = merge_base_with({line.substr(line.find(' ') + 1)})) points.insert(*point);
  }
  return {points.begin(), points.end()};
}

std::vector<GitRepository::Message> GitRepository::messages_since(const std::string& base) const {
  std::vector<Message> messages;
  for (const std::string& record :
       lines_of({"log", "-z", "--reverse", "--no-show-signature", "--format=%H %B", base + "..HEAD", "--"},
                '\0')) {
    const std::size_t gap = record.find(' ');
    messages.push_back({.commit = record.substr(0, gap), .text = record.substr(gap + 1)});
  }
  return messages;
}

// The time of the file HEAD dates the checkout, because a commit on a branch does not rewrite that file.
std::optional<GitRepository::Checkout> GitRepository::latest_checkout() const {
  const std::optional<std::string> file = line_of({"rev-parse", "--git-path", "HEAD"});
  if (!file) return std::nullopt;
  const std::optional<std::string> earlier = commit_of("@{-1}");
  return Checkout{.time = std::filesystem::last_write_time(folder_ / *file),
                  .left_changes_behind = earlier && !is_contained_in(*earlier, {"HEAD"}) &&
                                         !output_of({"diff-tree", "--quiet", *earlier, "HEAD", "--"})};
}

// The reflog has only whole seconds. ORIG_HEAD's time is finer, but a later merge or rebase rewrites that
// file too, so the earlier of the two times is used.
std::optional<std::filesystem::file_time_type> GitRepository::latest_reset() const {
  const std::optional<std::string> entry =
      line_of({"log", "--walk-reflogs", "--grep-reflog=^reset: ", "--max-count=1", "--no-show-signature",
               "--date=unix", "--format=%gd", "HEAD", "--"});
  const std::optional<std::string> file = line_of({"rev-parse", "--git-path", "ORIG_HEAD"});
  if (!entry || !file || !std::filesystem::exists(folder_ / *file)) return std::nullopt;
  const std::chrono::sys_seconds logged(
      std::chrono::seconds(std::stoll(entry->substr(entry->find('{') + 1)) + 1));
  return std::min<std::filesystem::file_time_type>(std::filesystem::last_write_time(folder_ / *file),
                                                   std::chrono::file_clock::from_sys(logged));
}

std::optional<std::filesystem::path> GitRepository::root() const {
  return output_of({"rev-parse", "--show-toplevel"});
}

std::set<std::string> GitRepository::tracked_files() const {
  const std::vector<std::string> files = lines_of({"ls-files", "-z", "--full-name", "--", ":/"}, '\0');
  return {files.begin(), files.end()};
}

std::set<std::string> GitRepository::files_changed_since(const std::string& commit,
                                                         const std::optional<std::string>& until) const {
  std::vector<std::string> arguments = {
      "-c",           "diff.relative=false",       "diff", "-z", "--name-only",
      "--no-renames", "--ignore-submodules=dirty", commit};
  if (until) arguments.push_back(*until);
  arguments.emplace_back("--");
  const std::vector<std::string> files = lines_of(std::move(arguments), '\0');
  return {files.begin(), files.end()};
}

std::set<std::string> GitRepository::files_at(const std::string& commit) const {
  const std::vector<std::string> files =
      lines_of({"ls-tree", "-r", "-z", "--name-only", "--full-tree", commit}, '\0');
  return {files.begin(), files.end()};
}

std::optional<std::string> GitRepository::text_at(const std::string& commit, const std::string& file) const {
  return output_of({"cat-file", "blob", commit + ':' + file});
}

std::vector<std::string> GitRepository::suite_files(const std::optional<std::string>& commit) const {
  std::vector<std::string> files =
      lines_of({"grep", "-l", "-z", "--no-color", "--full-name", "-F", "-e", "[[benchmark]]",
                commit.value_or("--untracked"), "--", ":/*.toml"},
               '\0');
  for (std::string& file : files) {
    if (commit) file.erase(0, commit->size() + 1);
  }
  return files;
}

std::map<std::string, std::size_t> GitRepository::changes_along(
    const std::vector<std::string>& commits) const {
  std::map<std::string, std::size_t> changes;
  std::size_t commits_seen = 0;
  // A slash marks each commit, since no path starts with one.
  for (std::string word : lines_of({"-c", "diff.relative=false", "log", "-z", "--first-parent", "-m",
                                    "--name-only", "--no-renames", "--no-show-signature", "--format=/%H",
                                    fmt::format("--max-count={}", commits.size()), commits.at(0), "--"},
                                   '\0')) {
    if (word.starts_with('\n')) word.erase(0, 1);
    if (word.starts_with('/')) {
      ++commits_seen;
    } else if (commits_seen > 0) {
      changes.emplace(std::move(word), commits_seen - 1);
    }
  }
  return changes;
}

}  // namespace aneprof
