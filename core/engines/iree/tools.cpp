#include "core/engines/iree/tools.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <ranges>
#include <regex>

#include "core/json/json_text.hpp"
#include "core/protocol/launch.hpp"
#include "core/system/child_process.hpp"
#include "core/system/files.hpp"
#include "core/system/platform.hpp"
#include "core/system/stopwatch.hpp"
#include "core/text/shell_word.hpp"
#include "core/tools/python_tools.hpp"

namespace aneprof::iree {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_on_path(const Tool& tool) {
  const char* usual = std::getenv("PATH");
  std::string path = usual == nullptr ? "" : usual;
  if (const std::optional<fs::path> installed = programs_of(PythonTool::iree))
    path += ':' + installed->string();
  for (const auto folder : std::views::split(path, ':')) {
    const fs::path file = fs::path(folder.begin(), folder.end()) / tool.name;
    std::error_code unreadable;
    if (fs::is_regular_file(file, unreadable) && ::access(file.c_str(), X_OK) == 0) return fs::absolute(file);
  }
  return std::nullopt;
}

// Prefers the binary to pip's wrapper script, so Python's start-up and memory are not charged to the module.
fs::path program_of(const Tool& tool) {
  const std::optional<fs::path> command = find_on_path(tool);
  if (!command) throw Error(ErrorCode::engine_unavailable, "{}", lack_of(tool).value_or(""));
  if (tool.program_folder == nullptr) return *command;
  std::error_code none;
  for (const fs::path& python :
       fs::directory_iterator(fs::canonical(*command).parent_path() / "../lib", none)) {
    for (const char* packages : {"site-packages", "dist-packages"}) {
      const fs::path program = python / packages / tool.program_folder / tool.name;
      if (fs::exists(program, none)) return program;
    }
  }
  return *command;
}

struct ToolEnd {
  int status = 0;
  ToolRun run;
};

// The tool stays in the worker's process group, and so dies with the worker. It is started with fork, because
// the peak memory of a spawned child starts at its parent's peak.
ToolEnd run_program(const fs::path& program, std::vector<std::string> words, const fs::path& folder,
                    const Descriptor& output) {
  words.insert(words.begin(), program);
  std::vector<char*> pointers;
  std::ranges::transform(words, std::back_inserter(pointers), [](std::string& word) { return word.data(); });
  pointers.push_back(nullptr);
  // A tool that inherited the worker's stdin could consume the bytes that signal the worker's turns.
  const Descriptor nothing = Descriptor::open("/dev/null", O_RDONLY);
  const Stopwatch running;
  const pid_t child = ::fork();
  if (child < 0) throw_errno("Cannot start " + program.filename().string());
  if (child == 0) {
    if (::chdir(folder.c_str()) == 0 && ::dup2(nothing.number(), STDIN_FILENO) >= 0 &&
        ::dup2(output.number(), STDOUT_FILENO) >= 0 && ::dup2(output.number(), STDERR_FILENO) >= 0)
      ::execv(pointers[0], pointers.data());
    ::_exit(127);
  }
  ToolEnd end;
  rusage usage{};
  while (::wait4(child, &end.status, 0, &usage) < 0 && errno == EINTR) {
  }
  end.run = {.milliseconds = running.milliseconds(), .peak_memory_bytes = peak_resident_bytes(usage)};
  return end;
}

// Extracts the error from a tool's log. A compiler prints the error first, followed by whole functions.
// Python prints it last, and the benchmark tool prints it after a banner.
std::string gist_of(const fs::path& log) {
  constexpr std::size_t most_lines = 8;
  constexpr std::size_t longest_line = 400;
  constexpr std::string_view benchmark_fault = "ERROR OCCURRED: ";
  std::ifstream file(log);
  std::vector<std::string> lines;
  bool is_traceback = false;
  for (std::string line; std::getline(file, line);) {
    if (line.find("note: see current operation") != std::string::npos && !lines.empty()) break;
    if (const std::size_t fault = line.find(benchmark_fault); fault != std::string::npos)
      return line.substr(fault + benchmark_fault.size(), longest_line);
    if (line.size() > longest_line) line = line.substr(0, longest_line) + "…";
    const bool says_nothing =
        line.empty() || line.starts_with("EXEC @") || line.starts_with("List of accepted CPUs") ||
        (is_traceback && line.starts_with("  ")) || (!lines.empty() && line == lines.back());
    if (line.starts_with("Traceback (most recent call last)")) {
      is_traceback = true;
      lines.clear();
    } else if (!says_nothing && lines.size() < most_lines) {
      lines.push_back(line);
    }
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

std::optional<std::string> lack_of(const Tool& tool) {
  if (find_on_path(tool)) return std::nullopt;
  return fmt::format("{} is not installed. On the daemon's machine, run `aneprof tools install iree`.{}",
                     tool.name, tool.needs_linux ? " That package is published only for Linux." : "");
}

std::optional<std::string> version_of(const Tool& tool) {
  const fs::path program = program_of(tool);
  std::string text;
  if (std::string_view(tool.name) == benchmarker.name || std::string_view(tool.name) == runner.name) {
    // The runtime's tools have no --version.
    std::getline(std::ifstream(program.parent_path() / "version.py"), text, '\0');
  } else {
    Pipe pipe = Pipe::create();
    // The output is short enough to fit in the pipe, so it can be read after the tool exits.
    run_program(program, {"--version"}, "/", pipe.writer);
    pipe.writer.close();
    std::array<char, 1024> buffer{};
    text = pipe.reader.read_some(buffer);
  }
  std::smatch version;
  if (!std::regex_search(text, version, std::regex(R"([ "](\d+\.\d+\.\d+\w*))"))) return std::nullopt;
  return version[1];
}

Workshop::Workshop(fs::path folder) : folder_(std::move(folder)) {
  if (fs::exists(path_of(tool_record_name)))
    record_ = from_json_text<ToolRecord>(read_file(path_of(tool_record_name)));
  // Temporary files go into this folder, so that a killed tool leaves nothing elsewhere.
  ::setenv("TMPDIR", folder_.c_str(), 1);
}

ToolRun Workshop::run(const std::string& step, const Tool& tool, const std::vector<std::string>& arguments,
                      ErrorCode fault) {
  const fs::path program = program_of(tool);
  if (!record_.versions.contains(tool.name)) {
    // The ONNX importer ships in the compiler's package, so it has the compiler's version.
    if (const auto version = version_of(std::string_view(tool.name) == onnx_importer.name ? compiler : tool))
      record_.versions[tool.name] = *version;
  }
  auto command = std::ranges::find(record_.commands, step, &ToolCommand::step);
  if (command == record_.commands.end()) command = record_.commands.insert(command, {.step = step});
  command->command =
      fmt::format("{} {}", tool.name, fmt::join(std::views::transform(arguments, shell_word), " "));
  save_record();

  const fs::path log = path_of("tool.log");
  const ToolEnd end =
      run_program(program, arguments, folder_, Descriptor::open(log, O_WRONLY | O_CREAT | O_TRUNC));
  if (end.status == 0) return end.run;
  const std::string words = gist_of(log);
  if (WIFSIGNALED(end.status)) {
    throw Error(fault, "{} was killed by {}.{}{}{}", tool.name, signal_name(WTERMSIG(end.status)),
                WTERMSIG(end.status) == SIGILL ? " This machine may not be the `target_cpu`." : "",
                words.empty() ? "" : " It said: ", words);
  }
  if (words.empty()) throw Error(fault, "{} exited with status {}.", tool.name, WEXITSTATUS(end.status));
  throw Error(fault, "{} failed. It said: {}", tool.name, words);
}

void Workshop::offer(const std::string& name) {
  if (std::ranges::count(record_.files, name, &ToolFile::name) == 0) record_.files.push_back({.name = name});
  save_record();
}

// Replaces the record atomically, because the worker can be killed at any moment.
void Workshop::save_record() const {
  write_file(path_of("tools.part"), to_json_text(record_));
  fs::rename(path_of("tools.part"), path_of(tool_record_name));
}

}  // namespace aneprof::iree
