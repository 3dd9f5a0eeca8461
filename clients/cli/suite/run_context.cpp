#include "clients/cli/suite/run_context.hpp"

#include <array>
#include <span>

#include "clients/cli/environment.hpp"
#include "clients/cli/status_line.hpp"
#include "clients/cli/suite/git_repository.hpp"
#include "core/report/table.hpp"

namespace aneprof {
namespace {

// Of GitHub Actions, GitLab CI, Buildkite, CircleCI and Jenkins. A pull request's own come first.
constexpr std::array branch_variables = {
    "GITHUB_HEAD_REF",  "GITHUB_REF_NAME",  "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_COMMIT_BRANCH", "BUILDKITE_BRANCH", "CIRCLE_BRANCH",
    "CHANGE_BRANCH",    "BRANCH_NAME"};
constexpr std::array target_variables = {"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
                                         "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "CHANGE_TARGET"};
constexpr std::array commit_variables = {"GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1",
                                         "GIT_COMMIT"};

std::optional<std::string> first_set(std::span<const char* const> variables) {
  for (const char* variable : variables) {
    if (std::optional<std::string> value = environment_value(variable)) return value;
  }
  return std::nullopt;
}

std::optional<std::string> find_branch(const JobContext& given, const GitRepository& git) {
  if (given.branch) return given.branch;
  if (environment_value("GITHUB_REF_TYPE") == "tag") return std::nullopt;
  const std::optional<std::string> told = first_set(branch_variables);
  return told ? told : git.current_branch();
}

std::string find_main_branch(const Suite& suite, const GitRepository& git,
                             const std::optional<std::string>& branch) {
  for (const auto& named : {suite.main_branch, environment_value("CI_DEFAULT_BRANCH")}) {
    if (named) return *named;
  }
  if (branch == "main" || !git.tips_of("main").empty()) return "main";
  if (branch == "master" || !git.tips_of("master").empty()) return "master";
  return git.default_branch().value_or("main");
}

void add_commit(JobContext& context, const GitRepository& git) {
  const std::optional<std::string> known = git.commit_of(context.commit.value_or("HEAD"));
  if (const std::optional<std::string> commit = known ? known : first_set(commit_variables);
      known || (commit && !context.commit))
    context.commit = commit.value();
  if (context.commit_time) return;
  if (const std::optional<Timestamp> time = known ? git.time_of(*known) : std::nullopt) {
    context.commit_time = *time;
  } else if (const std::optional<std::string> told = environment_value("CI_COMMIT_TIMESTAMP")) {
    context.commit_time = Timestamp::parse(*told);
  }
}

std::string require_merge_base(const GitRepository& git, const std::string& target) {
  if (!git.commit_of("HEAD"))
    throw Error(ErrorCode::invalid_request, "A comparison needs Git to find its base, and Git says: {}",
                git.trouble());
  std::vector<std::string> tips = git.tips_of(target);
  if (const std::optional<std::string> revision = git.commit_of(target); revision && tips.empty())
    tips.push_back(*revision);
  if (const std::optional<std::string> base = tips.empty() ? std::nullopt : git.merge_base_with(tips))
    return *base;
  throw Error(ErrorCode::invalid_request,
              "This clone has no {} {:?}. Fetch the whole history (`fetch-depth: "
              "0` in GitHub Actions), set `main_branch` in the suite file, or give --base or --record.",
              tips.empty() ? "branch or commit called" : "commit that HEAD shares with", target);
}

}  // namespace

BatchRequest find_run_context(const Suite& suite, const Invocation& invocation) {
  const GitRepository git(suite.folder());
  BatchRequest batch{.context = overlaid({.project = suite.project}, invocation.request.context),
                     .compare_unchanged = invocation.compare_unchanged,
                     .priority = invocation.request.priority,
                     .submitter = invocation.request.submitter,
                     .supersede = invocation.request.supersede};
  add_commit(batch.context, git);
  if (const std::optional<std::string> address = git.web_address(); address && !batch.context.repository)
    batch.context.repository = *address;
  std::optional<std::string> branch = find_branch(batch.context, git);
  const std::string main_branch = find_main_branch(suite, git, branch);
  const std::optional<std::string> head = git.commit_of("HEAD");
  const std::optional<std::string> target =
      invocation.base_revision ? invocation.base_revision : first_set(target_variables);

  // An old commit of main is checked out without a branch, to fill in the history.
  const std::vector<std::string> main_tips = git.tips_of(main_branch);
  if (!branch && head && !main_tips.empty() && git.merge_base_with(main_tips) == head) branch = main_branch;

  if (invocation.record || (!target && (branch == main_branch || (!branch && !head)))) {
    if (!head) print_notice(printable("aneprof: Git knows no commit here: " + git.trouble()));
    if (git.has_uncommitted_changes())
      print_notice(
          "aneprof: This tree has changes that are not committed, and is recorded under its commit all the "
          "same.");
  } else {
    batch.base_commits = git.ancestry_of(require_merge_base(git, target.value_or(main_branch)));
    // A fork's main is not ours.
    if (branch == main_branch) branch = main_branch + " (candidate)";
  }
  if (branch) batch.context.branch = *branch;
  return batch;
}

}  // namespace aneprof
