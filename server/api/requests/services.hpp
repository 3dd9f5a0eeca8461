#pragma once

#include "server/api/requests/host_check.hpp"
#include "server/api/rules/request_rules.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_intake.hpp"
#include "server/queue/job_queue.hpp"
#include "server/store/jobs/job_reader.hpp"
#include "server/upkeep/backups.hpp"

namespace aneprof {

// What the handlers work with. The daemon owns it all, for as long as it serves.
struct Services {
  const Limits& limits;
  const RequestRules& rules;
  const Machine& machine;
  MachineStore& machines;
  Database& database;
  const BlobStore& blobs;
  ModelLibrary& models;
  ModelIntake& intake;
  FallbackAnalyser& fallbacks;
  const JobReader& jobs;
  JobQueue& queue;
  Watchers& watchers;
  const HostCheck& hosts;
  TokenStore& tokens;
  Leases& leases;
  RightOfWay& right_of_way;
  Janitor& janitor;
  const Backups& backups;
  Metrics& metrics;
  std::filesystem::path scratch;
};

}  // namespace aneprof
