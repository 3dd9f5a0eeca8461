#pragma once

#include <string>

#include "core/documents/job_request.hpp"
#include "core/documents/suite_manifest.hpp"
#include "server/store/jobs/owner_store.hpp"

namespace aneprof {

// A history goes by its project and its benchmark's name, and unrelated things often have the same name. The
// first to use a name keeps it. These give each later one a name of its own, and the same one each time.

enum class Claim : std::uint8_t { look_only, keep };

// For a job that names no benchmark. `origin` is the path at which the model was found, if that is known.
std::string benchmark_for_model(OwnerStore& store, const JobContext& context, const ModelDescription& model,
                                const std::optional<std::string>& origin, Claim claim);

std::string benchmark_for_suite(OwnerStore& store, const JobContext& context, const SuiteManifest& suite,
                                const ListedBenchmark& listed, Claim claim);

}  // namespace aneprof
