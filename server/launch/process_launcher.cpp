#include "server/launch/process_launcher.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <system_error>
#include <tuple>

#include "core/json/json_text.hpp"
#include "core/protocol/request_file.hpp"
#include "core/system/child_process.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"
#include "core/system/stopwatch.hpp"
#include "server/launch/worker_output.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// This sets how soon a cancellation is noticed. Waking more often could disturb the timed loop.
constexpr int check_interval_ms = 50;
// A worker that has answered may still be writing its engine's caches.
constexpr std::chrono::seconds exit_grace(5);
constexpr std::size_t pipe_bytes = std::size_t{64} * 1024;

// The memory of the tools that an engine runs counts as its worker's.
std::int64_t memory_with_descendants(pid_t process) {
  std::int64_t bytes = memory_of_process(process).value_or(0);
  for (const pid_t child : children_of_process(process)) {
    bytes += memory_with_descendants(child);
  }
  return bytes;
}

void note_disturbed(LaunchResult& launch) {
  launch.record.value().disturbed = true;
  launch.warnings.push_back(make_warning(WarningCode::disturbed,
                                         "The daemon did other work, such as taking in a model, during a "
                                         "timed loop. That launch's times may be high."));
}

// Owns one worker process, and collects its output.
class Worker {
 public:
  Worker(const WorkerSetting& setting, const LaunchRequest& request, const LaunchControl& control)
      : setting_(setting),
        kind_(request.kind),
        on_end_(control.on_end),
        directory_(setting.scratch),
        stdout_tail_(control.console_signs),
        stderr_tail_(control.console_signs),
        messages_(request.kind,
                  [this, announce = control.on_stage](Stage stage) {
                    note_stage(stage);
                    if (announce) announce_in_time([&] { announce(stage); });
                  }),
        process_(start(save(request, directory_.path()))) {
    lifeline_.reader.close();
    for (Pipe& pipe : pipes_) {
      pipe.writer.close();
    }
  }

  // Returns whether the worker has given a result.
  bool wait_for_answer(const std::function<void()>& check) try {
    while (!messages_.has_answer() && !process_.has_exited()) {
      check();
      check_memory();
      listen(check_interval_ms);
    }
    return messages_.result().has_value();
  } catch (const Error& reason) {
    abort(reason);
  }

  void wait_until_ready(const std::function<void()>& check) {
    try {
      while (!messages_.has_answer() && !process_.has_exited()) {
        if (messages_.take_readiness()) {
          has_fallen_behind_ = false;
          return;
        }
        check();
        check_memory();
        listen(check_interval_ms);
      }
    } catch (const Error& reason) {
      abort(reason);
    }
    finish();
    throw LaunchError(
        with_evidence(make_failure(ErrorCode::worker_garbled, "The worker answered before its last turn.")));
  }

  // Ignores a failed write, because the next wait detects a worker that has died.
  void give_turn() const { std::ignore = ::write(lifeline_.writer.number(), "\n", 1); }

  LaunchResult finish() {
    end_timed_loop();
    wait_for_exit();
    const ProcessEnd end = end_process();
    if (std::optional<LaunchResult>& result = messages_.result()) {
      if (was_disturbed_ && result->record) note_disturbed(*result);
      return std::move(*result);
    }
    if (!messages_.failure() && messages_.stage() == Stage::start) ++setting_.false_starts.silent;
    throw LaunchError(with_evidence(messages_.failure().value_or(crash(end))));
  }

 private:
  enum Stream : std::uint8_t { standard_output, standard_error, own_channel, stream_count };

  static std::string save(const LaunchRequest& request, const fs::path& directory) {
    const fs::path file = directory / request_file_name();
    write_file(file, to_json_text(request));
    return file;
  }

  ChildProcess start(const std::string& request_file) const try {
    return {setting_.program,
            {name_of(kind_), request_file},
            {lifeline_.reader.number(), pipes_[standard_output].writer.number(),
             pipes_[standard_error].writer.number(), pipes_[own_channel].writer.number()}};
  } catch (const std::system_error&) {
    ++setting_.false_starts.refused;
    throw;
  }

  void end_timed_loop() {
    was_disturbed_ = was_disturbed_ || (timed_loop_ && timed_loop_->was_disturbed());
    timed_loop_.reset();
  }

  void note_stage(Stage stage) {
    end_timed_loop();
    if (stage != Stage::predict || (kind_ != LaunchKind::warm && kind_ != LaunchKind::turns)) return;
    timed_loop_.emplace(setting_.right_of_way);
    was_disturbed_ = was_disturbed_ || has_fallen_behind_;
  }

  // Storing a stage can block on an import's transaction while the worker continues. The worker may then be
  // in its timed loop, or past it, before the daemon knows and can make the import wait.
  void announce_in_time(const std::function<void()>& announce) {
    constexpr double harmless_s = 0.2;
    const Stopwatch announcing;
    const std::uint64_t work_before = setting_.right_of_way.work_count();
    announce();
    if (announcing.seconds() > harmless_s && setting_.right_of_way.work_count() != work_before)
      has_fallen_behind_ = true;
  }

  // Memory is polled, because macOS enforces no memory limit.
  void check_memory() const {
    const std::int64_t held = memory_with_descendants(process_.id());
    if (held <= setting_.max_memory_bytes) return;
    throw Error(ErrorCode::memory_limit,
                "The worker held {} bytes of memory, and the limit is {} (--max-worker-memory-bytes).", held,
                setting_.max_memory_bytes);
  }

  void wait_for_exit() try {
    const auto deadline = Clock::now() + exit_grace;
    while (!process_.has_exited() && Clock::now() < deadline) {
      listen(check_interval_ms);
    }
    // The worker's last output is still in the pipes.
    while (Clock::now() < deadline && listen(0)) {
    }
  } catch (const Error& reason) {
    abort(reason);
  }

  // Ends the launch for a reason of the daemon's own, such as a time limit.
  [[noreturn]] void abort(const Error& reason) {
    end_process();
    throw LaunchError(with_evidence(to_failure(reason)));
  }

  ProcessEnd end_process() {
    const int process_id = process_.id();
    const ProcessEnd end = process_.finish();
    setting_.metrics.count_launch(kind_, lifetime_.seconds());
    pipes_[own_channel].reader.close();
    listen(0);
    std::map<std::string, std::string> signs = stderr_tail_.signs();
    signs.insert(stdout_tail_.signs().begin(), stdout_tail_.signs().end());
    if (on_end_) on_end_({.process_id = process_id, .signs = std::move(signs)});
    return end;
  }

  // Returns whether there was anything to read.
  bool listen(int timeout_ms) {
    std::array<pollfd, stream_count> waits{};
    std::ranges::transform(pipes_, waits.begin(), [](const Pipe& pipe) {
      return pollfd{.fd = pipe.reader.number(), .events = POLLIN};
    });
    // Closed pipes mean that the exit is moments away.
    const bool all_closed = std::ranges::none_of(pipes_, &Descriptor::is_open, &Pipe::reader);
    if (::poll(waits.data(), waits.size(), all_closed ? std::min(timeout_ms, 1) : timeout_ms) <= 0) {
      has_fallen_behind_ = false;
      return false;
    }
    for (const Stream stream : {standard_output, standard_error, own_channel}) {
      if (waits[stream].revents != 0) read_from(stream);
    }
    return true;
  }

  void read_from(Stream stream) {
    const std::string_view bytes = pipes_[stream].reader.read_some(buffer_);
    if (bytes.empty()) pipes_[stream].reader.close();
    if (stream == standard_output) stdout_tail_.add(bytes);
    if (stream == standard_error) stderr_tail_.add(bytes);
    if (stream == own_channel) messages_.add(bytes);
  }

  static Failure crash(const ProcessEnd& end) {
    Failure failure = make_failure(ErrorCode::worker_crashed, "");
    if (end.signal) {
      failure.signal = signal_name(*end.signal);
      failure.detail = fmt::format("The worker was killed by {}.{}", signal_name(*end.signal),
                                   end.signal == SIGKILL ? " The system may have run out of memory." : "");
    } else {
      failure.exit_status = end.exit_status.value_or(0);
      failure.detail =
          fmt::format("The worker exited with status {} and no result.", end.exit_status.value_or(0));
    }
    return failure;
  }

  Failure with_evidence(Failure failure) const {
    failure.launch = name_of(kind_);
    failure.stage = name_of(messages_.stage());
    if (!stdout_tail_.text().empty()) failure.stdout_tail = stdout_tail_.text();
    if (!stderr_tail_.text().empty()) failure.stderr_tail = stderr_tail_.text();
    return failure;
  }

  const WorkerSetting& setting_;
  LaunchKind kind_;
  std::optional<RightOfWay::Claim> timed_loop_;
  bool was_disturbed_ = false;
  // This is set when announcing a stage was slow during other work. It is cleared when the pipes are next
  // found empty, or the worker waits for its turn.
  bool has_fallen_behind_ = false;
  std::function<void(const WorkerExit&)> on_end_;
  TemporaryDirectory directory_;
  std::vector<char> buffer_ = std::vector<char>(pipe_bytes);
  Tail stdout_tail_;
  Tail stderr_tail_;
  WorkerMessages messages_;
  // The worker kills its process group when this pipe closes, which happens however the daemon dies.
  Pipe lifeline_ = Pipe::create();
  std::array<Pipe, stream_count> pipes_ = {Pipe::create(), Pipe::create(), Pipe::create()};
  Stopwatch lifetime_;
  ChildProcess process_;
};

class InterleavedWorker : public InterleavedLaunch {
 public:
  using Checks = std::function<std::function<void()>(const LaunchControl&)>;

  InterleavedWorker(const WorkerSetting& setting, const LaunchRequest& request, LaunchControl control,
                    Checks checks_for)
      : control_(std::move(control)),
        checks_for_(std::move(checks_for)),
        worker_(setting, request, control_) {
    worker_.wait_until_ready(checks_for_(control_));
  }

  void take_turn() override {
    worker_.give_turn();
    worker_.wait_until_ready(checks_for_(control_));
  }

  LaunchResult finish() override {
    worker_.give_turn();
    worker_.wait_for_answer(checks_for_(control_));
    return worker_.finish();
  }

 private:
  LaunchControl control_;
  Checks checks_for_;
  Worker worker_;
};

}  // namespace

LaunchResult ProcessLauncher::launch(const LaunchRequest& request, const LaunchControl& control) const {
  Worker worker(setting_, request, control);
  worker.wait_for_answer(checks_for(control));
  return worker.finish();
}

std::shared_ptr<void> ProcessLauncher::launch_companion(const LaunchRequest& request,
                                                        const LaunchControl& control) const {
  auto worker = std::make_shared<Worker>(setting_, request, control);
  if (!worker->wait_for_answer(checks_for(control))) worker->finish();
  return worker;
}

std::unique_ptr<InterleavedLaunch> ProcessLauncher::launch_interleaved(const LaunchRequest& request,
                                                                       LaunchControl control) const {
  return std::make_unique<InterleavedWorker>(setting_, request, std::move(control),
                                             [this](const LaunchControl& own) { return checks_for(own); });
}

std::function<void()> ProcessLauncher::checks_for(const LaunchControl& control) const {
  return [this, &control, running = Stopwatch()] {
    shutdown_.throw_if_requested();
    if (control.check_still_wanted) control.check_still_wanted();
    if (running.seconds() > control.timeout_s) {
      throw Error(
          ErrorCode::launch_timeout,
          "The worker had not finished after {} s. You can raise {}, up to the daemon's --max-launch-s.",
          control.timeout_s, control.timeout_setting);
    }
  };
}

}  // namespace aneprof
