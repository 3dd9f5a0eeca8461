#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/values/timestamp.hpp"

namespace aneprof {

// Queries Git about the repository that holds a folder. A query that Git cannot answer has an empty result.
class GitRepository {
 public:
  explicit GitRepository(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> commit_of(const std::string& revision) const;
  // Returns Git's error message for why there is no HEAD.
  std::string trouble() const;
  std::optional<std::string> current_branch() const;
  // Returns the branch that origin's HEAD points to.
  std::optional<std::string> default_branch() const;
  bool is_origin_a_working_copy() const;
  // Returns origin's web URL without credentials. An SSH address is assumed to have an HTTPS equivalent.
  std::optional<std::string> web_address() const;
  // Returns the tips of the local branch and of origin's branch, where they exist.
  std::vector<std::string> tips_of(const std::string& branch) const;
  // Returns the latest commit that HEAD shares with any of the tips.
  std::optional<std::string> merge_base_with(const std::vector<std::string>& tips) const;
  // Returns whether the commit is one of the tips, or an ancestor of one.
  bool is_contained_in(const std::string& commit, const std::vector<std::string>& tips) const;
  // Returns the commit itself, and then its first parents.
  std::vector<std::string> ancestry_of(const std::string& commit, int most) const;
  std::optional<Timestamp> time_of(const std::string& commit) const;
  // Returns the branch that a revision such as origin/develop names.
  std::optional<std::string> branch_named_by(const std::string& revision) const;
  // Returns nullopt in a shallow clone.
  std::optional<std::string> first_commit() const;
  // Returns the commits at which the most recent unmerged branches fork from HEAD's history.
  std::vector<std::string> fork_points() const;

  struct Message {
    std::string commit;
    std::string text;
  };
  // Returns the messages of the commits that HEAD has and `base` lacks, oldest first.
  std::vector<Message> messages_since(const std::string& base) const;

  struct Checkout {
    std::filesystem::file_time_type time;
    // This is true if the commit that was checked out before has changes that HEAD lacks.
    bool left_changes_behind = false;
  };
  std::optional<Checkout> latest_checkout() const;
  // Returns when `git reset` or `git stash` last ran.
  std::optional<std::filesystem::file_time_type> latest_reset() const;

  // The paths in the functions below are relative to this root folder.
  std::optional<std::filesystem::path> root() const;
  std::set<std::string> tracked_files() const;
  // Returns the tracked files that differ from HEAD's.
  std::set<std::string> uncommitted_files() const { return files_changed_since("HEAD"); }
  // Returns the files that differ between `commit` and `until`, or else the disk. A submodule is one file.
  std::set<std::string> files_changed_since(const std::string& commit,
                                            const std::optional<std::string>& until = std::nullopt) const;
  std::set<std::string> files_at(const std::string& commit) const;
  std::optional<std::string> text_at(const std::string& commit, const std::string& file) const;
  // Returns the TOML files that have a [[benchmark]], at a commit or else in the working tree.
  std::vector<std::string> suite_files(const std::optional<std::string>& commit = std::nullopt) const;
  // Maps each file that these commits changed to the index of the newest commit that changed it. `commits`
  // must be a first-parent chain, as ancestry_of() returns.
  std::map<std::string, std::size_t> changes_along(const std::vector<std::string>& commits) const;

 private:
  std::optional<std::string> output_of(std::vector<std::string> arguments) const;
  std::vector<std::string> lines_of(std::vector<std::string> arguments, char separator = '\n') const;
  std::optional<std::string> line_of(std::vector<std::string> arguments) const;

  std::filesystem::path folder_;
};

}  // namespace aneprof
