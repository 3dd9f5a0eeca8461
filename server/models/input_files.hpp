#pragma once

#include "core/documents/job_request.hpp"
#include "server/store/blobs/blob_store.hpp"

namespace aneprof {

// The stored .npy file of each input that has one. The paths hold while the fetched files do.
std::vector<LocalFile> fetch_input_files(const JobRequest& request, const BlobStore& blobs);
std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs);

}  // namespace aneprof
