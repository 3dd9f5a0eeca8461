#pragma once

#include <boost/mp11/algorithm.hpp>

#include <tuple>

#include "server/api/requests/host_check.hpp"
#include "server/api/rules/request_rules.hpp"
#include "server/fleet/lab.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_differ.hpp"
#include "server/models/model_intake.hpp"
#include "server/queue/job_queue.hpp"
#include "server/runtime/metrics.hpp"
#include "server/store/jobs/job_reader.hpp"
#include "server/store/jobs/machine_store.hpp"
#include "server/upkeep/backups.hpp"

namespace aneprof {

// Lists every service that a handler can use. The daemon owns them for as long as it serves. No handler sees
// this list: each names the few that it uses as its parameters, and the router passes those.
using Services =
    std::tuple<const Limits&, const RequestRules&, const DataDirectory&, const Lab&, ToolWatch&,
               MachineStore&, Database&, const BlobStore&, ModelLibrary&, ModelIntake&, FallbackAnalyser&,
               ModelDiffer&, const JobReader&, JobQueue&, Watchers&, const HostCheck&, TokenStore&, Leases&,
               RightOfWay&, Janitor&, const Backups&, Metrics&>;

// `Reference` may add const to the type that the list has.
template <class Reference>
Reference service(const Services& services) {
  using Type = std::remove_cvref_t<Reference>;
  using Listed = std::conditional_t<boost::mp11::mp_contains<Services, Type&>::value, Type&, const Type&>;
  return std::get<Listed>(services);
}

}  // namespace aneprof
