#pragma once

#include "core/documents/job_request.hpp"
#include "server/store/blobs/blob_store.hpp"

namespace aneprof {

// Both functions return the stored .npy file of each input that has one. The paths stay valid while the
// caller holds the result of fetch_input_files().
std::vector<LocalFile> fetch_input_files(const JobRequest& request, const BlobStore& blobs);
std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs);

}  // namespace aneprof
