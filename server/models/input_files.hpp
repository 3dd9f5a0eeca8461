#pragma once

#include "core/documents/job_request.hpp"
#include "core/protocol/launch.hpp"
#include "server/store/blobs/blob_store.hpp"

namespace aneprof {

// The paths that the other functions return stay valid while the caller holds this result.
std::vector<LocalFile> fetch_tensor_files(const JobRequest& request, const BlobStore& blobs);

// Returns the stored .npy file of each input that has one.
TensorFiles find_input_files(const JobRequest& request, const BlobStore& blobs);

// Returns the inputs' or the expected outputs' files for each sample of the request's dataset.
std::vector<TensorFiles> find_sample_files(const JobRequest& request,
                                           std::map<std::string, Digest> DatasetSample::* part,
                                           const BlobStore& blobs);

}  // namespace aneprof
