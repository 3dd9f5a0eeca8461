#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "server/daemon/daemon.hpp"
#include "server/daemon/storage.hpp"

namespace aneprof {
namespace {

// macOS limits a new process to 256 descriptors. An upload takes two, and the rest of the daemon a few
// hundred at most.
void make_room_for_descriptors(int connections) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::clamp((2 * static_cast<rlim_t>(connections)) + 512, limit.rlim_cur, limit.rlim_max);
  if (::setrlimit(RLIMIT_NOFILE, &limit) != 0) spdlog::warn("The system allows fewer than --max-connections");
}

void start_logging(const std::string& file, std::int64_t total_bytes) {
  const auto file_bytes = static_cast<std::size_t>((total_bytes + older_log_files) / (older_log_files + 1));
  spdlog::set_default_logger(file.empty()
                                 ? spdlog::stderr_logger_mt("aneprofd")
                                 : spdlog::rotating_logger_mt("aneprofd", file, file_bytes, older_log_files));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  spdlog::flush_on(spdlog::level::info);
}

}  // namespace
}  // namespace aneprof

int main(int argc, char** argv) try {
  const auto parsed = aneprof::read_settings(argc, argv);
  if (const int* exit_status = std::get_if<int>(&parsed)) return *exit_status;
  const auto& settings = std::get<aneprof::Settings>(parsed);

  ::umask(S_IRWXG | S_IRWXO);
  aneprof::start_logging(settings.log_file, settings.retention.keep_logs_bytes);
  std::signal(SIGPIPE, SIG_IGN);
  // An inherited SIG_IGN would make workers vanish without an exit status.
  std::signal(SIGCHLD, SIG_DFL);
  aneprof::make_room_for_descriptors(settings.limits.max_connections);
  if (settings.copy_to_url.empty()) {
    aneprof::run_daemon(settings);
  } else {
    aneprof::copy_to_postgres(settings);
  }
  return 0;
} catch (const std::exception& exception) {
  std::fprintf(stderr, "aneprofd: %s\n", exception.what());
  return 1;
}
