#include "core/fix/rewriter_process.hpp"

#include <utility>

#include "core/json/define_document.hpp"

namespace aneprof {
namespace {

[[noreturn]] void report_crash(const Error& end) {
  throw Error(end.code(), "coremltools {}, so no model was written.", end.what());
}

}  // namespace

ANEPROF_DOCUMENT(RewriteRequest);
ANEPROF_DOCUMENT(RewriteAnswer);

RewriterProcess::RewriterProcess(const std::filesystem::path& folder, const std::string& model_path)
    : process_(PythonTool::coremltools, rewriter_files(), folder) {
  send({.source = model_path});
}

RewriteAnswer RewriterProcess::ask(const RewriteRequest& request) {
  if (std::exchange(is_reading_, false)) receive();
  send(request);
  return receive();
}

void RewriterProcess::send(const RewriteRequest& request) try {
  process_.send(to_json_text(request));
} catch (const Error& end) {
  report_crash(end);
}

RewriteAnswer RewriterProcess::receive() {
  std::string line;
  try {
    line = process_.receive();
  } catch (const Error& end) {
    report_crash(end);
  }
  auto answer = from_json_text<RewriteAnswer>(line);
  if (answer.failure)
    throw Error(ErrorCode::unsupported_model,
                "coremltools cannot read this model back, so it cannot be rewritten. It said: {}",
                *answer.failure);
  return answer;
}

}  // namespace aneprof
