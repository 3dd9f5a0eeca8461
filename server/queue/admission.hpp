#pragma once

#include "server/queue/facilities.hpp"
#include "server/store/job_writer.hpp"

namespace aneprof {

// Takes the model's snapshot, and refuses now whatever can be known to fail, rather than after the queue.
NewJob admit(JobRequest request, const Facilities& facilities);

// Throws engine_unavailable, with the reason or the engines that there are.
const EngineInfo& choose_engine(const JobRequest& request, const Machine& machine);

// The stored .npy file of each input that has one.
std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs);

}  // namespace aneprof
