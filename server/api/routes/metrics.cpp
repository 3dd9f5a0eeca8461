#include <unistd.h>

#include <algorithm>

#include "core/system/platform.hpp"
#include "core/values/version.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

void write_queue(const QueueStatus& queue, MetricsText& out) {
  out.family("queued_jobs", "gauge", "Jobs that wait.").sample(static_cast<double>(queue.queued));
  out.family("running_jobs", "gauge", "Jobs that have a machine.")
      .sample(static_cast<double>(queue.running_jobs.size()));
  out.family("longest_wait_seconds", "gauge", "The age of the oldest job that waits.")
      .sample(queue.waiting_since ? Timestamp::now().seconds_since(*queue.waiting_since) : 0);
  out.family("queue_state", "gauge", "1 for the state that the queue is in.");
  for (const QueueState state : {QueueState::open, QueueState::paused, QueueState::draining}) {
    out.sample(queue.state == state ? 1 : 0, fmt::format(R"(state="{}")", name_of(state)));
  }
}

void write_machines(const std::vector<FleetMachine>& machines, MetricsText& out) {
  out.family("machines", "gauge", "The lab's machines, by state.");
  for (const MachineStatus state : {MachineStatus::idle, MachineStatus::busy, MachineStatus::troubled,
                                    MachineStatus::stopped, MachineStatus::lost}) {
    out.sample(static_cast<double>(std::ranges::count(machines, state, &FleetMachine::state)),
               fmt::format(R"(state="{}")", name_of(state)));
  }
}

void write_sizes(Database& database, const BlobStore& blobs, MetricsText& out) {
  const auto gauge = [&](std::string_view name, std::string_view help, std::int64_t bytes) {
    out.family(name, "gauge", help).sample(static_cast<double>(bytes));
  };
  std::int64_t stored_bytes = 0;
  for (const StoredBlob& stored : blobs.list()) {
    stored_bytes += stored.blob.size_bytes;
  }
  gauge("stored_files_bytes", "Models, inputs and saved outputs.", stored_bytes);
  gauge("database_bytes", "The size of the database.", database.size_bytes());
  gauge("disk_free_bytes", "What is free on the data folder's disk.", blobs.free_bytes());
  if (const std::optional<std::int64_t> held = memory_of_process(::getpid()))
    gauge("memory_bytes", "The daemon's own, without the files that it maps.", *held);
}

}  // namespace

Reply get_metrics(const Call& /*call*/, MachineStore& machines, Database& database, const BlobStore& blobs,
                  const JobReader& jobs, Metrics& metrics) {
  MetricsText out;
  out.family("build_info", "gauge", "The daemon's version.")
      .sample(1, fmt::format(R"(version="{}")", version()));
  write_queue(jobs.queue(), out);
  write_machines(machines.list(), out);
  write_sizes(database, blobs, out);
  metrics.write(out);
  return typed_response(Status::ok, "text/plain; version=0.0.4; charset=utf-8", out.text());
}

}  // namespace aneprof
