#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"

namespace aneprof {

// One [[benchmark]] table, with the defaults.
struct SuiteEntry {
  // "benchmark[2]".
  std::string field;
  std::optional<std::string> name;
  // Either this, or the next three.
  std::optional<std::string> path;
  std::optional<std::string> url;
  Digest sha256;
  std::optional<std::string> filename;
  // Where it lists several, a job is made for each.
  std::vector<std::string> engines;
  // Without its model.
  JobRequest request;
  std::map<std::string, std::filesystem::path> input_files;
};

struct Suite {
  std::filesystem::path file;
  Omittable<std::string> project;
  std::optional<std::string> main_branch;
  std::vector<SuiteEntry> entries;
  // By field, such as "benchmark[2].path".
  std::map<std::string, std::size_t> lines;

  std::filesystem::path folder() const { return std::filesystem::absolute(file).parent_path(); }
  // "aneprof.toml:12", for the field or else for the nearest that holds it.
  std::string place_of(std::string field) const;
  [[noreturn]] void refuse(const std::string& field, std::string_view fault) const;
};

// Throws at the first mistake, with its line.
Suite read_suite(const std::filesystem::path& file);
// The same for the file's text at another commit, whose input files are not looked for.
Suite parse_suite(const std::filesystem::path& file, const std::string& text);

}  // namespace aneprof
