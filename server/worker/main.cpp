#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <semaphore>
#include <set>
#include <thread>

#include "core/json/json_text.hpp"
#include "core/protocol/request_file.hpp"
#include "core/system/descriptor.hpp"
#include "core/system/files.hpp"
#include "server/worker/launch.hpp"

namespace aneprof {
namespace {

// The semaphore is released once for each byte that the daemon sends on stdin.
std::counting_semaphore<>& turns_given() {
  static std::counting_semaphore<> turns(0);
  return turns;
}

// The daemon holds the other end of stdin, so the end of input means that the daemon is gone.
void listen_to_the_daemon() {
  std::thread([] {
    char ignored = 0;
    for (ssize_t count = 0;
         (count = ::read(STDIN_FILENO, &ignored, 1)) != 0 && (count > 0 || errno == EINTR);) {
      if (count > 0) turns_given().release();
    }
    ::kill(0, SIGKILL);
  }).detach();
}

// A daemon of another version would misread this worker, and fail one queued job after another. Every version
// answers SIGTERM by putting its job back in the queue, where the upgraded daemon finds it.
[[noreturn]] void stop_the_outdated_daemon() {
  ::kill(::getppid(), SIGTERM);
  while (true) {
    ::pause();
  }
}

int serve(const char* request_path) {
  const Descriptor channel(worker_message_descriptor);
  const auto send = [&](const WorkerMessage& message) { channel.write_all(to_json_text(message) + '\n'); };
  try {
    const auto request = from_json_text<LaunchRequest>(read_file(request_path));
    perform_launch(
        request, [&](Stage stage) { send({.stage = stage}); },
        [&](const LaunchResult& result) {
          send({.result = result});
          // The daemon waits for the exit, and these launches have nothing left to do but free memory.
          if (request.kind == LaunchKind::fallback || request.kind == LaunchKind::inspect) std::_Exit(0);
        },
        [&] {
          send({.ready = true});
          turns_given().acquire();
        });
    while (request.kind == LaunchKind::stay_awake) {
      ::pause();
    }
    return 0;
  } catch (const std::exception& exception) {
    send({.failure = to_failure(exception)});
    return 1;
  }
}

}  // namespace
}  // namespace aneprof

// The first argument, the kind of launch, is there for people who read a process list.
int main(int argc, char** argv) try {
  if (argc != 3 || ::fcntl(aneprof::worker_message_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("aneprof-worker is started by aneprofd. To profile a model, run `aneprof profile MODEL`.\n",
               stderr);
    return 2;
  }
  aneprof::listen_to_the_daemon();
  if (const std::filesystem::path request = argv[2];
      request.filename() != aneprof::request_file_name() && std::filesystem::exists(request))
    aneprof::stop_the_outdated_daemon();
  // What an engine prints just before it is killed is the evidence, and must not wait in a buffer.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  // Dying of a closed pipe would leave the rest of the process group behind.
  std::signal(SIGPIPE, SIG_IGN);
  return aneprof::serve(argv[2]);
} catch (const std::exception& exception) {
  std::fprintf(stderr, "aneprof-worker: %s\n", exception.what());
  ::kill(0, SIGKILL);
  return 1;
}
