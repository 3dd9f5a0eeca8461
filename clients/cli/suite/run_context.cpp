#include "clients/cli/suite/run_context.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "clients/cli/local/environment.hpp"
#include "clients/cli/suite/accept_trailers.hpp"
#include "clients/cli/suite/branch_changes.hpp"
#include "clients/cli/suite/git_repository.hpp"
#include "clients/cli/suite/record_doubts.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/report/parts/table.hpp"
#include "core/text/among.hpp"
#include "core/values/commit_hash.hpp"

namespace aneprof {
namespace {

// GitHub Actions, GitLab CI, Buildkite, CircleCI, Bitbucket and Jenkins set these variables. Each system's
// variable for a pull request comes before its general one.
constexpr std::array branch_variables = {
    "GITHUB_HEAD_REF",  "GITHUB_REF_NAME",  "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_COMMIT_BRANCH", "BUILDKITE_BRANCH", "CIRCLE_BRANCH",
    "BITBUCKET_BRANCH", "CHANGE_BRANCH",    "BRANCH_NAME",
    "GIT_BRANCH"};
constexpr std::array target_variables = {"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
                                         "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
                                         "BITBUCKET_PR_DESTINATION_BRANCH", "CHANGE_TARGET"};
constexpr std::array commit_variables = {"GITHUB_SHA",  "CI_COMMIT_SHA",    "BUILDKITE_COMMIT",
                                         "CIRCLE_SHA1", "BITBUCKET_COMMIT", "GIT_COMMIT"};

std::optional<std::string> first_set(std::span<const char* const> variables) {
  for (const char* variable : variables) {
    if (std::optional<std::string> value = environment_value(variable)) return value;
  }
  return std::nullopt;
}

// Jenkins's Git plugin prefixes the branch with the remote's name.
std::optional<std::string> branch_told_by_ci() {
  constexpr std::string_view remote = "origin/";
  const std::optional<std::string> told = first_set(branch_variables);
  return told && told->starts_with(remote) ? told->substr(remote.size()) : told;
}

std::optional<std::string> find_branch(const JobContext& given, const GitRepository& git) {
  if (given.branch) return given.branch;
  if (environment_value("GITHUB_REF_TYPE") == "tag") return std::nullopt;
  const std::optional<std::string> told = branch_told_by_ci();
  return told ? told : git.current_branch();
}

std::string find_main_branch(const Suite& suite, const GitRepository& git,
                             const std::optional<std::string>& branch) {
  for (const auto& named : {suite.main_branch, environment_value("CI_DEFAULT_BRANCH")}) {
    if (named) return *named;
  }
  if (branch == "main" || !git.tips_of("main").empty()) return "main";
  if (branch == "master" || !git.tips_of("master").empty()) return "master";
  // A clone of a working copy takes for its default whichever branch happened to be checked out there.
  const std::string of_origin = git.default_branch().value_or("main");
  return !git.is_origin_a_working_copy() || is_among(of_origin, {"develop", "trunk"}) ? of_origin : "main";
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
  throw Error(
      ErrorCode::invalid_request,
      "This clone has no {} {:?}. If the main branch has another name, set `main_branch` in the suite file. "
      "Otherwise fetch the whole history (`fetch-depth: 0` in GitHub Actions), or give --base.",
      tips.empty() ? "branch or commit called" : "commit that HEAD shares with", target);
}

// GitHub's merge queue tests a branch called gh-readonly-queue/TARGET/pr-NUMBER-HASH.
std::optional<std::string> target_of_merge_queue(const std::optional<std::string>& branch) {
  constexpr std::string_view prefix = "gh-readonly-queue/";
  if (!branch || !branch->starts_with(prefix) || branch->rfind('/') < prefix.size()) return std::nullopt;
  return branch->substr(prefix.size(), branch->rfind('/') - prefix.size());
}

// Git refuses another account's repository, as in a container. That must not look like having no repository.
void require_a_working_git(const Suite& suite, const GitRepository& git) {
  for (std::filesystem::path folder = suite.folder().lexically_normal(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (std::filesystem::exists(folder / ".git") && !git.root())
      throw Error(
          ErrorCode::invalid_request,
          "Git is needed to tell a branch from main, and says: {}. To record all the same, give --record.",
          git.trouble());
  }
}

SuiteManifest list_suite(const Suite& suite, const std::vector<Benchmark>& benchmarks,
                         const GitRepository& git, const CheckoutFiles& files) {
  SuiteManifest manifest{.file = files.path_in_repository(suite.file), .other_files = git.suite_files()};
  std::erase(manifest.other_files, manifest.file);
  if (const std::optional<std::string> first = git.first_commit()) manifest.root_commit = *first;
  for (const Benchmark& benchmark : benchmarks) {
    ListedBenchmark& listed = manifest.benchmarks.emplace_back(
        ListedBenchmark{.name = benchmark.name, .table = table_text(*benchmark.entry)});
    if (!benchmark.entry->url) listed.path = files.path_in_repository(benchmark.path);
    if (const auto& dataset = benchmark.entry->dataset)
      listed.dataset = files.path_in_repository(suite.folder() / *dataset);
    if (files.tracked().contains(manifest.file) &&
        (single_name_of(*benchmark.entry) || files.is_tracked(benchmark.path)))
      listed.tracked = true;
  }
  return manifest;
}

class RunPlanner {
 public:
  RunPlanner(const Suite& suite, const std::vector<Benchmark>& benchmarks, const RunOptions& options)
      : suite_(suite),
        benchmarks_(benchmarks),
        options_(options),
        git_(suite.folder()),
        files_(git_, suite.folder()),
        head_(git_.commit_of("HEAD")),
        branch_(find_branch(options.request.context, git_)),
        main_branch_(find_main_branch(suite, git_, branch_)),
        main_tips_(git_.tips_of(main_branch_)) {}

  BatchRequest plan() && {
    const JobRequest& given = options_.request;
    batch_ = {.context = overlaid({.project = suite_.project}, given.context),
              .accept = given.accept,
              .replace = given.replace,
              .suite = list_suite(suite_, benchmarks_, git_, files_),
              .compare_unchanged = options_.compare_unchanged,
              .priority = given.priority,
              .submitter = given.submitter,
              .supersede = given.supersede};
    add_commit(batch_.context, git_);
    if (const std::optional<std::string> address = git_.web_address(); address && !batch_.context.repository)
      batch_.context.repository = *address;

    std::optional<std::string> target = first_set(target_variables);
    if (!target) target = target_of_merge_queue(branch_);
    if (target && options_.record)
      throw Error(
          ErrorCode::invalid_request,
          "This is a pull request for {:?}, and with --record nothing would be checked. Leave it out here.",
          *target);
    if (options_.base_revision) target = options_.base_revision;
    // An old commit of main is checked out without a branch, to fill in the history.
    if (!branch_ && is_in_main(head_)) branch_ = main_branch_;

    if (options_.record || (!target && is_a_run_of_main())) {
      plan_recording();
    } else {
      plan_comparing(target.value_or(main_branch_));
    }
    if (branch_) batch_.context.branch = *branch_;
    return std::move(batch_);
  }

 private:
  bool is_in_main(const std::optional<std::string>& commit) const {
    return commit && git_.is_contained_in(*commit, main_tips_);
  }

  bool is_a_run_of_main() const {
    if (!branch_ && !head_) {
      require_a_working_git(suite_, git_);
      return true;
    }
    if (branch_ != main_branch_) return false;
    if (!head_ || is_in_main(head_)) return true;
    // Git does not show HEAD on main, so only a CI that names both the branch and this exact commit is
    // trusted. A workflow started by a comment reports main whatever it checks out, and a copied --branch
    // flag may too.
    const std::optional<std::string> told_branch = branch_told_by_ci();
    if (const std::optional<std::string> told_commit = first_set(commit_variables))
      return told_branch.value_or(main_branch_) == main_branch_ && is_same_commit(*told_commit, *head_);
    return main_tips_.empty() || (told_branch == main_branch_ && !git_.current_branch());
  }

  std::optional<std::string> last_pushed_commit() const {
    const std::optional<std::string> tip = git_.commit_of("refs/remotes/origin/" + main_branch_);
    if (!tip || first_set(branch_variables)) return std::nullopt;
    const std::optional<std::string> shared = git_.merge_base_with({*tip});
    return shared == head_ ? std::nullopt : shared;
  }

  void plan_recording() {
    if (options_.compare_unchanged ||
        (batch_.accept && *batch_.accept != std::vector<std::string>{base_gate}))
      print_notice(
          "aneprof: This run records, so it has no use for --compare-unchanged, and accepts only the gate "
          "`base`.");
    if (!head_) {
      print_notice(
          printable("aneprof: There is no Git commit here, so this run cannot serve as a base. Commit first, "
                    "if a branch is to be compared with it. Git said: " +
                    git_.trouble()));
      return;
    }
    constexpr int most_ancestors = 1000;
    SuiteManifest& manifest = batch_.suite.value();
    manifest.ancestors = git_.ancestry_of(*head_, most_ancestors);
    manifest.fork_points = git_.fork_points();
    // A pull request that was allowed to drop a model says so in the commits that have just been merged.
    if (manifest.ancestors.size() > 1) add_accepted_base_gate(batch_, manifest.ancestors[1], git_);
    if (options_.record) return;
    note_record_doubts(manifest, benchmarks_,
                       {.is_of_another_commit = batch_.context.commit != head_ &&
                                                git_.commit_of(batch_.context.commit.value_or("")),
                        .is_filling_in = !git_.current_branch() &&
                                         std::ranges::count(main_tips_, *head_) == 0 && is_in_main(head_),
                        .is_in_ci = first_set(branch_variables).has_value(),
                        .last_pushed_commit = last_pushed_commit()},
                       git_, files_);
  }

  void plan_comparing(const std::string& target) {
    if (batch_.replace)
      throw Error(ErrorCode::invalid_request,
                  "--replace is for a run that records, and this one compares with {:?}.", target);
    const std::string merge_base = require_merge_base(git_, target);
    if (environment_value("GITHUB_EVENT_NAME") == "pull_request_target" && merge_base == head_) {
      throw Error(ErrorCode::invalid_request,
                  "The target branch is checked out, as it is for pull_request_target, so the pull request "
                  "would not be checked. Use the event pull_request.");
    }
    // This is how far back a base is sought.
    constexpr int most_base_commits = 100;
    batch_.base_commits = git_.ancestry_of(merge_base, most_base_commits);
    const std::string target_branch =
        git_.tips_of(target).empty() ? git_.branch_named_by(target).value_or(main_branch_) : target;
    std::vector<std::string>& branches = batch_.base_branches.emplace(1, target_branch);
    // A release branch, or the base of a stacked pull request, uses main's records until it has its own.
    if (target_branch != main_branch_) branches.push_back(main_branch_);
    // A fork's main branch must not be recorded under the name of this repository's main.
    if (branch_ == main_branch_ && git_.current_branch()) branch_ = git_.current_branch();
    if (branch_ == main_branch_ || branch_ == target_branch) *branch_ += " (candidate)";

    note_branch_changes(batch_.suite.value(), suite_, benchmarks_, batch_.base_commits, git_, files_);
    note_branch_doubts(batch_.suite.value(), benchmarks_, merge_base, first_set(branch_variables).has_value(),
                       git_, files_);
    add_accepted_gates(batch_, merge_base, git_, files_);
  }

  const Suite& suite_;
  const std::vector<Benchmark>& benchmarks_;
  const RunOptions& options_;
  GitRepository git_;
  CheckoutFiles files_;
  std::optional<std::string> head_;
  std::optional<std::string> branch_;
  std::string main_branch_;
  std::vector<std::string> main_tips_;
  BatchRequest batch_;
};

}  // namespace

BatchRequest find_run_context(const Suite& suite, const std::vector<Benchmark>& benchmarks,
                              const RunOptions& options) {
  return RunPlanner(suite, benchmarks, options).plan();
}

}  // namespace aneprof
