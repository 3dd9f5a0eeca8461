#include "server/fleet/heartbeat.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "server/fleet/tool_watch.hpp"

namespace aneprof {

Heartbeat::Heartbeat(MachineStore& machines, const ToolWatch& tools, QueueNews& news,
                     const Shutdown& shutdown)
    : machines_(machines), tools_(tools), machine_(tools.registration()), news_(news), shutdown_(shutdown) {}

void Heartbeat::start() {
  thread_ = std::thread([this] { serve(); });
}

void Heartbeat::stop() {
  news_.tell_of_shutdown();
  if (thread_.joinable()) thread_.join();
  const std::optional<Registration> machine = std::exchange(machine_, std::nullopt);
  if (!machine) return;
  try {
    machines_.leave(machine->machine_session());
    news_.tell_of_work();
  } catch (const std::exception& exception) {
    spdlog::warn("The machine could not be marked as stopped: {:?}", exception.what());
  }
}

void Heartbeat::serve() {
  std::string last_fault;
  for (; !shutdown_.is_requested(); news_.pause(std::chrono::duration<double>(machines_.interval_s()))) {
    try {
      beat();
      if (!std::exchange(last_fault, "").empty()) spdlog::info("The heartbeat works again");
      news_.assume_anything();
    } catch (const std::exception& exception) {
      if (std::exchange(last_fault, exception.what()) != exception.what())
        spdlog::error("The heartbeat failed, and will keep trying: {:?}", last_fault);
    }
  }
}

void Heartbeat::beat() {
  const bool has_its_name = !machine_ || machines_.renew(machine_->machine_session()) ||
                            machines_.join(tools_.registration().value(), {});
  const std::vector<std::string> abandoned = machines_.sweep();
  for (const std::string& id : abandoned) {
    spdlog::warn("Job {} was taken from a machine whose lease had run out", id);
  }
  if (!abandoned.empty()) news_.tell_of_work();
  if (has_its_name) return;
  news_.assume_anything();
  throw Error(ErrorCode::conflict,
              "Another daemon has joined as {:?}, so this one takes no jobs. Give each its own --machine.",
              machine_->machine.name);
}

}  // namespace aneprof
