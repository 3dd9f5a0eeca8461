#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/job_request.hpp"

namespace aneprof {

// Holds one [[benchmark]] table, with the defaults applied.
struct SuiteEntry {
  // This names the table in `Suite::lines`, such as "benchmark[2]".
  std::string field;
  std::optional<std::string> name;
  // An entry has either `path`, or `url` with `sha256` and an optional `filename`. A `path` on the
  // Hub is held as a `url`, since it is no more in the repository than a download is.
  std::optional<std::string> path;
  std::optional<std::string> url;
  Digest sha256;
  std::optional<std::string> filename;
  // If `engine` is a list, this holds it, and a job is made for each engine.
  std::vector<std::string> engines;
  // The request's model is not set.
  JobRequest request;
  std::map<std::string, std::filesystem::path> input_files;
  // These paths start from the suite file's folder. The reference may also be "self".
  std::optional<std::string> reference;
  std::optional<std::string> dataset;
};

struct Suite {
  std::filesystem::path file;
  Omittable<std::string> project;
  std::optional<std::string> main_branch;
  std::vector<SuiteEntry> entries;
  // Maps a field, such as "benchmark[2].path", to its line number.
  std::map<std::string, std::size_t> lines;

  std::filesystem::path folder() const { return std::filesystem::absolute(file).parent_path(); }
  // Returns a location such as "aneprof.toml:12", for the field or else for its nearest enclosing field.
  std::string place_of(std::string field) const;
  [[noreturn]] void refuse(const std::string& field, std::string_view fault) const;
};

// Throws at the first mistake, with its line.
Suite read_suite(const std::filesystem::path& file);
// Parses like read_suite(), but does not check the input files, since the text may be from another commit.
Suite parse_suite(const std::filesystem::path& file, const std::string& text);

}  // namespace aneprof
