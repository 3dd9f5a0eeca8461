#pragma once

#include "server/jobs/admission/unused_fields.hpp"
#include "server/jobs/facilities.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Takes the model's snapshot, and refuses now whatever can be known to fail, rather than after the queue.
NewJob admit(JobRequest request, const Facilities& facilities, Arrival arrival = Arrival::alone);

// The stored .npy file of each input that has one. The paths hold while the fetched files do.
std::vector<LocalFile> fetch_input_files(const JobRequest& request, const BlobStore& blobs);
std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs);

}  // namespace aneprof
