#include "clients/cli/client/fixed_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "core/report/parts/table.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// A shell's completion leaves a slash after a folder's name.
fs::path without_last_slash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

bool is_within(const fs::path& inner, const fs::path& outer) {
  std::error_code absent;
  for (fs::path folder = fs::weakly_canonical(fs::absolute(inner)); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::equivalent(folder, outer, absent)) return true;
  }
  return false;
}

void download(DaemonClient& daemon, const FixedModel& model, const fs::path& package) {
  for (const ManifestFile& file : model.files) {
    if (!is_plain_relative_path(file.path))
      throw Error(ErrorCode::invalid_path, "The daemon named the file {:?}, which is outside the model.",
                  file.path);
    const fs::path path = package / file.path;
    fs::create_directories(path.parent_path());
    const Descriptor written = Descriptor::open(path, O_WRONLY | O_CREAT | O_TRUNC);
    daemon.get_blob(file.digest, [&](std::string_view bytes) { written.write_all(bytes); });
    if (digest_of_file(path) != file.digest)
      throw Error(ErrorCode::digest_mismatch, "{:?} was damaged on its way here. Run this again.", file.path);
  }
}

}  // namespace

FixedOutput::FixedOutput(const std::string& path, const std::string& original, bool may_replace)
    : path_(without_last_slash(path)), original_(original), may_replace_(may_replace) {
  if (path_.extension() != ".mlpackage")
    throw Error(ErrorCode::invalid_path,
                "The output {:?} must end in .mlpackage, or Core ML will not take it.", path);
  const fs::path folder = fs::absolute(path_).parent_path();
  if (!fs::is_directory(folder) || ::access(folder.c_str(), W_OK) != 0)
    throw Error(ErrorCode::invalid_path,
                "The output {:?} must be in a folder that exists, and can be written to.", path);
  require_writable(path_);
}

void FixedOutput::require_writable(const fs::path& path) const {
  const bool is_a_package = fs::is_regular_file(original_ / "Manifest.json");
  // A folder that was given as the model may hold the model under any name.
  if ((is_within(path, original_) && (is_a_package || fs::exists(path))) ||
      (fs::exists(original_) && is_within(original_, path)))
    throw Error(ErrorCode::invalid_path, "Writing {:?} would change the original. Choose another output.",
                path.string());
  if (!fs::exists(fs::symlink_status(path))) return;
  if (!may_replace_)
    throw Error(ErrorCode::invalid_path,
                "{:?} exists. Choose another output, or replace it with `force` (--force).", path.string());
  if (!fs::is_regular_file(path / "Manifest.json"))
    throw Error(ErrorCode::invalid_path, "{:?} exists, and is no model, so it is not replaced.",
                path.string());
}

fs::path FixedOutput::path_of(PartRole role) const {
  if (role == PartRole::model) return path_;
  return fs::path(path_).replace_filename(
      fmt::format("{}-{}.mlpackage", path_.stem().string(), name_of(role)));
}

std::string FixedOutput::write(DaemonClient& daemon, const Fix& fix) const {
  if (fix.models.empty())
    return fs::exists(path_)
               ? fmt::format("{} is left as it was, and is not from this fix.\n", printable(path_.string()))
               : "";
  const TemporaryDirectory folder(fs::absolute(path_).parent_path());
  for (const FixedModel& model : fix.models) {
    require_writable(path_of(model.role));
    download(daemon, model, folder.path() / name_of(model.role));
  }
  std::string text;
  for (const FixedModel& model : fix.models) {
    const fs::path path = path_of(model.role);
    if (fs::exists(fs::symlink_status(path)))
      fs::rename(path, folder.path() / ("replaced-" + name_of(model.role)));
    fs::rename(folder.path() / name_of(model.role), path);
    text += fmt::format(
        "Wrote {}{}.\n", printable(path.string()),
        model.role == PartRole::model ? "" : fmt::format(", which runs {} the model", name_of(model.role)));
  }
  return text;
}

}  // namespace aneprof
