#include "core/fix/rewriter_process.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "core/json/define_document.hpp"
#include "core/system/files.hpp"
#include "core/tools/python_tools.hpp"

namespace aneprof {
namespace {

// Returns the arguments that run the package from the folder. Python is isolated, so that neither PYTHONPATH
// nor the account's own packages can change the pinned ones.
std::vector<std::string> unpack_rewriter(const std::filesystem::path& folder) {
  for (const auto& [path, text] : rewriter_files()) {
    std::filesystem::create_directories((folder / path).parent_path());
    write_file(folder / path, text);
  }
  write_file(folder / "__main__.py", "import rewriter.__main__\n");
  // Temporary files go into the job's folder, so that a killed launch leaves nothing elsewhere.
  ::setenv("TMPDIR", folder.c_str(), 1);
  return {"-I", "-B", folder};
}

}  // namespace

ANEPROF_DOCUMENT(RewriteRequest);
ANEPROF_DOCUMENT(RewriteAnswer);

RewriterProcess::RewriterProcess(const std::filesystem::path& folder, const std::string& model_path)
    : process_(require_python_of(PythonTool::coremltools), unpack_rewriter(folder),
               {requests_.reader.number(), STDOUT_FILENO, STDERR_FILENO, answers_.writer.number()},
               ProcessGroup::shared) {
  answers_.writer.close();
  // The reader is still open here, so this short line is taken even if Python has failed to start.
  requests_.writer.write_all(to_json_text(RewriteRequest{.source = model_path}) + '\n');
  requests_.reader.close();
}

RewriteAnswer RewriterProcess::ask(const RewriteRequest& request) {
  if (std::exchange(is_reading_, false)) receive();
  requests_.writer.write_all(to_json_text(request) + '\n');
  return receive();
}

RewriteAnswer RewriterProcess::receive() {
  std::string line;
  std::array<char, 4096> buffer{};
  while (!line.ends_with('\n')) {
    const std::string_view bytes = answers_.reader.read_some(buffer);
    if (bytes.empty()) {
      const ProcessEnd end = process_.wait();
      throw Error(ErrorCode::worker_crashed, "coremltools {}, so no model was written.",
                  end.signal ? "was killed by " + signal_name(*end.signal)
                             : fmt::format("exited with status {}", end.exit_status.value_or(0)));
    }
    line += bytes;
  }
  auto answer = from_json_text<RewriteAnswer>(line);
  if (answer.failure)
    throw Error(ErrorCode::unsupported_model,
                "coremltools cannot read this model back, so it cannot be rewritten. It said: {}",
                *answer.failure);
  return answer;
}

}  // namespace aneprof
