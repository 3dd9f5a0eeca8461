#include "server/models/input_files.hpp"

#include "server/models/staged_files.hpp"

namespace aneprof {

std::vector<LocalFile> fetch_tensor_files(const JobRequest& request, const BlobStore& blobs) {
  std::vector<LocalFile> files;
  for (const auto& [name, file] : tensor_files_of(request)) {
    files.push_back(blobs.fetch(require_blob(blobs, file, name).digest));
  }
  return files;
}

TensorFiles find_input_files(const JobRequest& request, const BlobStore& blobs) {
  TensorFiles files;
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) files[name] = blobs.fetch(*source.blob).path;
  }
  return files;
}

std::vector<TensorFiles> find_sample_files(const JobRequest& request,
                                           std::map<std::string, Digest> DatasetSample::* part,
                                           const BlobStore& blobs) {
  std::vector<TensorFiles> samples;
  for (const DatasetSample& sample : request.dataset.value_or(std::vector<DatasetSample>())) {
    TensorFiles& files = samples.emplace_back();
    for (const auto& [name, digest] : sample.*part) {
      files[name] = blobs.fetch(digest).path;
    }
  }
  return samples;
}

}  // namespace aneprof
