#pragma once

#include "server/api/requests/call.hpp"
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

// dashboard.cpp
Reply get_dashboard(const Call& call);
Reply get_dashboard_asset(const Call& call);
Reply get_agent_guide(const Call& call);

// discovery.cpp
Reply get_health(const Call& call, Database& database);
Reply get_machine(const Call& call, const Lab& lab, ToolWatch& tools);
Reply get_openapi(const Call& call);
Reply get_schema(const Call& call);

// machines.cpp
Reply list_machines(const Call& call, MachineStore& machines, ToolWatch& tools);
Reply forget_machine(const Call& call, MachineStore& machines);

// models.cpp
BodyLimit expect_models(Call& call, const Limits& limits, const DataDirectory& directory,
                        const BlobStore& blobs);
Reply add_models(const Call& call, const RequestRules& rules, ModelLibrary& models, ModelIntake& intake,
                 Janitor& janitor);
Reply list_models(const Call& call, ModelLibrary& models);
Reply get_model(const Call& call, ModelLibrary& models);
Reply get_archive(const Call& call, ModelLibrary& models, const BlobStore& blobs,
                  const DataDirectory& directory);
Reply delete_model(const Call& call, Janitor& janitor);

// fallback.cpp
Reply get_fallback(const Call& call, const DataDirectory& directory, const Lab& lab,
                   const RequestRules& rules, ModelLibrary& models, FallbackAnalyser& fallbacks);
Reply get_check(const Call& call, const RequestRules& rules, ModelLibrary& models,
                FallbackAnalyser& fallbacks);

// diff.cpp
Reply get_diff(const Call& call, ModelLibrary& models, ModelDiffer& differ);

// blobs.cpp
BodyLimit expect_blob(Call& call, const Limits& limits, const BlobStore& blobs);
Reply find_like_blob(const Call& call, const BlobStore& blobs);
Reply add_blob(const Call& call, const BlobStore& blobs, Janitor& janitor);
Reply put_blob(const Call& call, const BlobStore& blobs, Janitor& janitor);
Reply get_blob(const Call& call, const BlobStore& blobs);

// jobs.cpp
Reply submit_job(const Call& call, const RequestRules& rules, const JobReader& jobs, JobQueue& queue,
                 Watchers& watchers);
Reply list_jobs(const Call& call, const JobReader& jobs);
Reply get_job(const Call& call, const JobReader& jobs, Watchers& watchers);
Reply cancel_job(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers);
Reply delete_job(const Call& call, Janitor& janitor);
Reply get_report(const Call& call, const JobReader& jobs, Watchers& watchers);

// job_events.cpp
Reply follow_job(const Call& call, const Limits& limits, const Lab& lab, const JobReader& jobs,
                 Watchers& watchers);

// batches.cpp
Reply submit_batch(const Call& call, const RequestRules& rules, const JobReader& jobs, JobQueue& queue,
                   Watchers& watchers);
Reply get_batch(const Call& call, const JobReader& jobs, Watchers& watchers);
Reply get_batch_report(const Call& call, const JobReader& jobs, Watchers& watchers);

// results.cpp
BodyLimit expect_import(Call& call, const Limits& limits, const DataDirectory& directory,
                        const BlobStore& blobs);
Reply import_results(const Call& call, const Limits& limits, const RequestRules& rules,
                     const DataDirectory& directory, Database& database, const JobReader& jobs,
                     RightOfWay& right_of_way, ModelLibrary& models, FallbackAnalyser& fallbacks);

// history.cpp
Reply get_history(const Call& call, const DataDirectory& directory, Database& database,
                  RightOfWay& right_of_way);
Reply list_changes(const Call& call, Database& database, RightOfWay& right_of_way);
Reply get_projects(const Call& call, Database& database);
Reply get_project(const Call& call, Database& database, RightOfWay& right_of_way);
Reply put_mark(const Call& call, const RequestRules& rules, Database& database);

// compare.cpp
Reply compare_jobs(const Call& call, const JobReader& jobs);

// queue.cpp
Reply get_queue(const Call& call, const JobReader& jobs, Watchers& watchers);
Reply pause_queue(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers);
Reply resume_queue(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers);
Reply drain_queue(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers);

// tokens.cpp
Reply create_token(const Call& call, const RequestRules& rules, TokenStore& tokens);
Reply get_session(const Call& call);
Reply list_tokens(const Call& call, TokenStore& tokens);
Reply revoke_token(const Call& call, TokenStore& tokens);
Reply confirm_token(const Call& call, TokenStore& tokens);

// upkeep.cpp
Reply clean_up(const Call& call, Janitor& janitor);
Reply prepare_backup(const Call& call, const Lab& lab, const Backups& backups);
Reply get_database_copy(const Call& call, const Backups& backups);
Reply delete_database_copy(const Call& call, const Backups& backups);

// metrics.cpp
Reply get_metrics(const Call& call, MachineStore& machines, Database& database, const BlobStore& blobs,
                  const JobReader& jobs, Metrics& metrics);

}  // namespace aneprof
