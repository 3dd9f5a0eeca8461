#include "clients/cli/client/saved_outputs.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "clients/cli/terminal/status_line.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Turns names from a model into file names that stay in their folder and do not overwrite each other.
class FileNames {
 public:
  std::string claim(std::string name) {
    constexpr std::size_t longest = 200;
    name.resize(std::min(name.size(), longest));
    std::ranges::replace_if(name, [](unsigned char byte) { return byte == '/' || byte < ' '; }, '_');
    if (name.empty() || name.starts_with('.')) name.insert(0, "_");
    std::string unique = name;
    // A Mac's file system is case-insensitive by default.
    for (int copy = 2; !taken_.insert(boost::algorithm::to_lower_copy(unique)).second; ++copy) {
      unique = fmt::format("{}-{}", name, copy);
    }
    return unique;
  }

 private:
  std::set<std::string> taken_;
};

void tell_of_unsaved(const Job& job, const Measurement& measurement) {
  for (const Feature& output : signature_of(job.result->model.value(), job.request.function).outputs) {
    if (std::ranges::find(measurement.outputs, output.name, &OutputSummary::name) !=
        measurement.outputs.end())
      continue;
    print_notice(fmt::format(
        "Output {:?} is not saved, since it {}.", output.name,
        output.kind == FeatureKind::tensor ? "could not be read" : "is a " + name_of(output.kind)));
  }
}

void save_measurement(DaemonClient& daemon, const Measurement& measurement, const fs::path& directory) {
  FileNames names;
  for (const OutputSummary& output : measurement.outputs) {
    if (!output.blob) continue;
    make_outputs_directory(directory);
    const Descriptor file =
        Descriptor::open(directory / (names.claim(output.name) + ".npy"), O_WRONLY | O_CREAT | O_TRUNC);
    daemon.get_blob(*output.blob, [&](std::string_view bytes) { file.write_all(bytes); });
  }
}

}  // namespace

void make_outputs_directory(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) {
    throw Error(ErrorCode::invalid_path, "--save-outputs cannot make the folder {:?}: {}.",
                directory.string(), error.message());
  }
}

void save_outputs(DaemonClient& daemon, const std::vector<Job>& jobs, const fs::path& directory,
                  OutputFolders folders) {
  FileNames names;
  std::map<std::string, std::string> folder_of_model;
  for (const Job& job : jobs) {
    if (!job.result) continue;
    const std::vector<Measurement>& measurements = job.result->measurements;
    if (const auto ran = std::ranges::find(measurements, MeasurementStatus::ok, &Measurement::status);
        ran != measurements.end())
      tell_of_unsaved(job, *ran);
    const std::string key = job.model.id.text() + job.model.name;
    if (!folder_of_model.contains(key)) folder_of_model[key] = names.claim(job.model.name);
    fs::path folder = folders.per_model ? directory / folder_of_model[key] : directory;
    if (folders.per_chip) folder /= FileNames().claim(job.result->machine.chip);
    if (folders.per_shape && !job.request.shapes.empty())
      folder /= fmt::to_string(fmt::join(job.request.shapes.begin()->second, "x"));
    for (const Measurement& measurement : measurements) {
      save_measurement(daemon, measurement,
                       measurements.size() > 1 ? folder / name_of(measurement.compute_units) : folder);
    }
  }
}

}  // namespace aneprof
