#include "server/launch/worker_output.hpp"

#include <algorithm>

#include "core/json/json_text.hpp"

namespace aneprof {
namespace {

constexpr std::size_t tail_bytes = std::size_t{8} * 1024;
// This is enough for the result of a model with half a million ops.
constexpr std::size_t max_line_bytes = std::size_t{64} << 20;
// Each stage becomes a stored event. A fix has two for each rewrite that it tries, and any other launch a
// few.
constexpr int max_stages = 100;
constexpr std::size_t quoted_bytes = 80;
constexpr std::size_t sign_line_bytes = 300;

[[noreturn]] void refuse(std::string_view line) {
  throw Error(ErrorCode::worker_garbled, "The worker sent something that is not a valid message: {:?}.",
              line.substr(0, quoted_bytes));
}

// Returns whether the result has the fields that the daemon reads from that kind of launch.
bool is_complete(const LaunchResult& result, LaunchKind kind) {
  const std::optional<LaunchRecord>& record = result.record;
  switch (kind) {
    case LaunchKind::probe: return result.machine.has_value();
    case LaunchKind::inspect: return result.model.has_value();
    case LaunchKind::fallback:
      return result.fallback && result.fallback->operations && result.fallback->findings;
    case LaunchKind::simulate: return result.simulated_samples.has_value();
    case LaunchKind::fix: return result.fix.has_value();
    case LaunchKind::cross_compile: return result.cross_compilation.has_value();
    case LaunchKind::diff: return result.diff.has_value();
    case LaunchKind::settle: return result.cooldown.has_value();
    case LaunchKind::compile: return result.compile_ms.has_value();
    case LaunchKind::prime:
    case LaunchKind::cold: return record.has_value();
    case LaunchKind::turns:
      return is_complete(result, LaunchKind::warm) && result.block_medians_ms.size() == blocks_in_a_launch &&
             std::ranges::min(result.block_medians_ms) > 0;
    case LaunchKind::warm:
      return record && record->first_predict_ms && record->predict_ms && !record->predict_ms->empty();
    case LaunchKind::check_inputs:
    case LaunchKind::stay_awake:
    case LaunchKind::details:
    case LaunchKind::reference:
    case LaunchKind::accuracy:
    case LaunchKind::outputs:
    case LaunchKind::trial:
    case LaunchKind::plan: break;
  }
  return true;
}

WorkerMessage parse(std::string_view line) {
  try {
    return from_json_text<WorkerMessage>(line);
  } catch (const Error&) {
    refuse(line);
  }
}

}  // namespace

void Tail::add(std::string_view bytes) {
  text_ += bytes;
  for (const std::string& sign : sought_signs_) {
    const std::size_t start = text_.find(sign);
    if (start == std::string::npos) continue;
    const std::string_view rest = std::string_view(text_).substr(start, sign_line_bytes);
    signs_[sign] = rest.substr(0, rest.find('\n'));
  }
  if (text_.size() > tail_bytes) text_.erase(0, text_.size() - tail_bytes);
}

void WorkerMessages::add(std::string_view bytes) {
  while (!bytes.empty() && !has_answer()) {
    const std::size_t end = bytes.find('\n');
    line_ += bytes.substr(0, end);
    if (line_.size() > max_line_bytes) refuse(line_);
    if (end == std::string_view::npos) return;
    take_line();
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

void WorkerMessages::take_line() {
  WorkerMessage message = parse(line_);
  if (message.stage && ++stages_seen_ <= max_stages) {
    stage_ = *message.stage;
    if (on_stage_) on_stage_(stage_);
  } else if (message.ready && kind_ == LaunchKind::turns) {
    is_ready_ = true;
  } else if (message.result && is_complete(*message.result, kind_)) {
    result_ = std::move(*message.result);
  } else if (message.failure) {
    failure_ = std::move(*message.failure);
  } else {
    refuse(line_);
  }
}

}  // namespace aneprof
