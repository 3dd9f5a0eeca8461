#pragma once

#include "server/api/requests/call.hpp"

namespace aneprof {

// dashboard.cpp
Reply get_dashboard(const Call& call, Services& services);
Reply get_dashboard_asset(const Call& call, Services& services);
Reply get_agent_guide(const Call& call, Services& services);

// discovery.cpp
Reply get_health(const Call& call, Services& services);
Reply get_machine(const Call& call, Services& services);
Reply get_openapi(const Call& call, Services& services);
Reply get_schema(const Call& call, Services& services);

// machines.cpp
Reply list_machines(const Call& call, Services& services);
Reply forget_machine(const Call& call, Services& services);

// models.cpp
BodyLimit expect_models(Call& call, Services& services);
Reply add_models(const Call& call, Services& services);
Reply get_model(const Call& call, Services& services);
Reply delete_model(const Call& call, Services& services);

// fallback.cpp
Reply get_fallback(const Call& call, Services& services);

// blobs.cpp
BodyLimit expect_blob(Call& call, Services& services);
Reply find_like_blob(const Call& call, Services& services);
Reply add_blob(const Call& call, Services& services);
Reply put_blob(const Call& call, Services& services);
Reply get_blob(const Call& call, Services& services);

// jobs.cpp
Reply submit_job(const Call& call, Services& services);
Reply list_jobs(const Call& call, Services& services);
Reply get_job(const Call& call, Services& services);
Reply cancel_job(const Call& call, Services& services);
Reply delete_job(const Call& call, Services& services);
Reply get_report(const Call& call, Services& services);

// job_events.cpp
Reply follow_job(const Call& call, Services& services);

// batches.cpp
Reply submit_batch(const Call& call, Services& services);
Reply get_batch(const Call& call, Services& services);
Reply get_batch_report(const Call& call, Services& services);

// results.cpp
BodyLimit expect_import(Call& call, Services& services);
Reply import_results(const Call& call, Services& services);

// history.cpp
Reply get_history(const Call& call, Services& services);
Reply list_changes(const Call& call, Services& services);
Reply put_mark(const Call& call, Services& services);

// compare.cpp
Reply compare_jobs(const Call& call, Services& services);

// queue.cpp
Reply get_queue(const Call& call, Services& services);
Reply pause_queue(const Call& call, Services& services);
Reply resume_queue(const Call& call, Services& services);
Reply drain_queue(const Call& call, Services& services);

// tokens.cpp
Reply create_token(const Call& call, Services& services);
Reply list_tokens(const Call& call, Services& services);
Reply revoke_token(const Call& call, Services& services);
Reply confirm_token(const Call& call, Services& services);

// upkeep.cpp
Reply clean_up(const Call& call, Services& services);
Reply prepare_backup(const Call& call, Services& services);
Reply get_database_copy(const Call& call, Services& services);
Reply delete_database_copy(const Call& call, Services& services);

// metrics.cpp
Reply get_metrics(const Call& call, Services& services);

}  // namespace aneprof
