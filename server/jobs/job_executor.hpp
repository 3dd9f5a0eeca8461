#pragma once

#include "server/engines/engine_hosts.hpp"
#include "server/fleet/lab.hpp"
#include "server/jobs/measuring/job_launches.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_differ.hpp"
#include "server/store/history/neighbours.hpp"

namespace aneprof {

// Runs a claimed job on this machine, and returns its outcome. It knows nothing of the queue.
class JobExecutor {
 public:
  JobExecutor(const LaunchContext& launching, Inspector& inspector, const Workspace& workspace,
              FallbackAnalyser& fallbacks, ModelDiffer& differ, const NeighbourFinder& neighbours,
              const Lab& lab)
      : launching_(launching),
        inspector_(inspector),
        workspace_(workspace),
        fallbacks_(fallbacks),
        differ_(differ),
        neighbours_(neighbours),
        lab_(lab) {}

  // The caller holds the machine's lock. An exception is returned as a failed or canceled outcome.
  JobOutcome run(const Job& job, const JobControl& control) const;

  const Workspace& workspace() const { return workspace_; }
  const EngineHosts& engines() const { return launching_.engines; }

 private:
  Machine current_machine() const;

  LaunchContext launching_;
  Inspector& inspector_;
  const Workspace& workspace_;
  FallbackAnalyser& fallbacks_;
  ModelDiffer& differ_;
  const NeighbourFinder& neighbours_;
  const Lab& lab_;
};

}  // namespace aneprof
