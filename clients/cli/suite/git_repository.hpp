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

// What Git says about the repository that holds a folder. Whatever it cannot say is empty.
class GitRepository {
 public:
  explicit GitRepository(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> commit_of(const std::string& revision) const;
  // Git's own words for why there is no HEAD.
  std::string trouble() const;
  std::optional<std::string> current_branch() const;
  // The one that origin's HEAD points to.
  std::optional<std::string> default_branch() const;
  bool is_origin_a_working_copy() const;
  // Where origin is on the web, without any credentials. An SSH address is taken to have an HTTPS twin.
  std::optional<std::string> web_address() const;
  // The local branch's and origin's, where they exist.
  std::vector<std::string> tips_of(const std::string& branch) const;
  // The latest commit that HEAD shares with any of the tips.
  std::optional<std::string> merge_base_with(const std::vector<std::string>& tips) const;
  // Whether the commit is one of the tips, or comes before one.
  bool is_contained_in(const std::string& commit, const std::vector<std::string>& tips) const;
  // The commit itself, and then its first parents.
  std::vector<std::string> ancestry_of(const std::string& commit, int most) const;
  std::optional<Timestamp> time_of(const std::string& commit) const;
  // The branch that a revision such as origin/develop names.
  std::optional<std::string> branch_named_by(const std::string& revision) const;
  // Nothing in a shallow clone.
  std::optional<std::string> first_commit() const;
  // Where the most recent branches that HEAD has not merged leave its line.
  std::vector<std::string> fork_points() const;

  struct Message {
    std::string commit;
    std::string text;
  };
  // Of the commits that HEAD has and `base` lacks, oldest first.
  std::vector<Message> messages_since(const std::string& base) const;

  struct Checkout {
    std::filesystem::file_time_type time;
    // Whether it came from a commit with changes that HEAD lacks.
    bool left_changes_behind = false;
  };
  std::optional<Checkout> latest_checkout() const;
  // When `git reset` or `git stash` last ran.
  std::optional<std::filesystem::file_time_type> latest_reset() const;

  // From here on, paths start from this folder.
  std::optional<std::filesystem::path> root() const;
  std::set<std::string> tracked_files() const;
  // The tracked files that differ from HEAD's.
  std::set<std::string> uncommitted_files() const { return files_changed_since("HEAD"); }
  // Those that differ between a commit and another, or else the disk. A submodule is one file.
  std::set<std::string> files_changed_since(const std::string& commit,
                                            const std::optional<std::string>& until = std::nullopt) const;
  std::set<std::string> files_at(const std::string& commit) const;
  std::optional<std::string> text_at(const std::string& commit, const std::string& file) const;
  // The TOML files that have a [[benchmark]], at a commit or else in the folder.
  std::vector<std::string> suite_files(const std::optional<std::string>& commit = std::nullopt) const;
  // Each file that one of these commits changed, with the place of the first of them that did. They are an
  // ancestry.
  std::map<std::string, std::size_t> changes_along(const std::vector<std::string>& commits) const;

 private:
  std::optional<std::string> output_of(std::vector<std::string> arguments) const;
  std::vector<std::string> lines_of(std::vector<std::string> arguments, char separator = '\n') const;
  std::optional<std::string> line_of(std::vector<std::string> arguments) const;

  std::filesystem::path folder_;
};

}  // namespace aneprof
