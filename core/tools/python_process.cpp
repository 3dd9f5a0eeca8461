#include "core/tools/python_process.hpp"

#include <unistd.h>

#include <array>
#include <system_error>

#include "core/system/files.hpp"
#include "core/tools/python_tools.hpp"

namespace aneprof {
namespace {

// Returns the arguments that run the package from the folder. Python is isolated, so that neither PYTHONPATH
// nor the account's own packages can change the pinned ones.
std::vector<std::string> unpack(const std::map<std::string, std::string_view>& files,
                                const std::filesystem::path& folder) {
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((folder / path).parent_path());
    write_file(folder / path, text);
  }
  const std::string& first = files.begin()->first;
  // Temporary files go into the same folder, so that a killed launch leaves nothing elsewhere.
  write_file(folder / "__main__.py",
             fmt::format("import os, sys\nos.environ['TMPDIR'] = sys.path[0]\nimport {}.__main__\n",
                         first.substr(0, first.find('/'))));
  return {"-I", "-B", folder};
}

}  // namespace

PythonProcess::PythonProcess(PythonTool tool, const std::map<std::string, std::string_view>& files,
                             const std::filesystem::path& folder)
    : process_(require_python_of(tool), unpack(files, folder),
               {requests_.reader.number(), STDOUT_FILENO, STDERR_FILENO, answers_.writer.number()},
               ProcessGroup::shared) {
  answers_.writer.close();
  requests_.reader.close();
}

void PythonProcess::send(std::string_view line) try {
  requests_.writer.write_all(std::string(line) + '\n');
} catch (const std::system_error&) {
  report_end();
}

std::string PythonProcess::receive() {
  std::string line;
  std::array<char, 16384> buffer{};
  while (!line.ends_with('\n')) {
    const std::string_view bytes = answers_.reader.read_some(buffer);
    if (bytes.empty()) report_end();
    line += bytes;
  }
  return line;
}

void PythonProcess::report_end() {
  const ProcessEnd end = process_.wait();
  if (end.signal) throw Error(ErrorCode::worker_crashed, "was killed by {}", signal_name(*end.signal));
  throw Error(ErrorCode::worker_crashed, "exited with status {}", end.exit_status.value_or(0));
}

}  // namespace aneprof
