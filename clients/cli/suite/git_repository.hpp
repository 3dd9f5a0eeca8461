#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/documents/timestamp.hpp"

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
  // Where origin is on the web, without any credentials. An SSH address is taken to have an HTTPS twin.
  std::optional<std::string> web_address() const;
  // The local branch's and origin's, where they exist.
  std::vector<std::string> tips_of(const std::string& branch) const;
  // The latest commit that HEAD shares with any of the tips.
  std::optional<std::string> merge_base_with(const std::vector<std::string>& tips) const;
  // The commit itself, and then its first parents.
  std::vector<std::string> ancestry_of(const std::string& commit) const;
  std::optional<Timestamp> time_of(const std::string& commit) const;
  bool has_uncommitted_changes() const;

 private:
  std::vector<std::string> lines_of(std::vector<std::string> arguments) const;
  std::optional<std::string> line_of(std::vector<std::string> arguments) const;

  std::filesystem::path folder_;
};

}  // namespace aneprof
