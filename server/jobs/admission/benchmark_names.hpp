#pragma once

#include <string>

#include "core/documents/job_request.hpp"
#include "core/documents/suite_manifest.hpp"
#include "server/store/jobs/owner_store.hpp"

namespace aneprof {

// A history is keyed by project and benchmark name, and unrelated models often share a name. The first to use
// a name keeps it. These functions give each later model a name of its own, which is the same each time.

enum class Claim : std::uint8_t { look_only, keep };

// Returns the benchmark for a job that names none. `origin` is the path of the model, if that is known.
std::string benchmark_for_model(OwnerStore& store, const JobContext& context, const ModelDescription& model,
                                const std::optional<std::string>& origin, Claim claim);

std::string benchmark_for_suite(OwnerStore& store, const JobContext& context, const SuiteManifest& suite,
                                const ListedBenchmark& listed, Claim claim);

}  // namespace aneprof
