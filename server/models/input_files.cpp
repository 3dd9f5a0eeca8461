#include "server/models/input_files.hpp"

#include "server/models/staged_files.hpp"

namespace aneprof {

std::vector<LocalFile> fetch_input_files(const JobRequest& request, const BlobStore& blobs) {
  std::vector<LocalFile> files;
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) files.push_back(blobs.fetch(require_blob(blobs, *source.blob, name).digest));
  }
  return files;
}

std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs) {
  std::map<std::string, std::string> files;
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) files[name] = blobs.fetch(*source.blob).path;
  }
  return files;
}

}  // namespace aneprof
