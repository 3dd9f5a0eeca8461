#include "core/engines/ane/compiled_program.hpp"

#include <boost/scope/scope_exit.hpp>

#include <thread>

#include "core/engines/objc/foundation.hpp"
#include "core/system/files.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof::ane {
namespace {

namespace fs = std::filesystem;
using namespace objc;

// This is the customary quality of service (QoS). Other values have been seen to make no difference.
constexpr sel::Quality usual_quality = 21;
// A program that was just unloaded holds its slot for a moment.
constexpr std::chrono::milliseconds pause_before_second_load(100);

Object require_object(Object object, std::string_view what) {
  if (object == nullptr) throw Error(ErrorCode::load_failed, "The framework gave no {}.", what);
  return object;
}

Object make_model(const ProgramFiles& files) {
  // A program with no weights needs an empty dictionary, because nil would give a nil descriptor.
  const Object weights = send(sel::empty_dictionary);
  for (const auto& [name, file] : files.weights) {
    const Object entry = send(sel::empty_dictionary);
    send(entry, sel::set_object_for_key, send(sel::number_with_integer, 0), make_string("offset"));
    send(entry, sel::set_object_for_key,
         require_object(send(sel::data_of_file, make_string(file)), "weights"), make_string("data"));
    send(weights, sel::set_object_for_key, entry, make_string("@model_path/" + name));
  }
  const Object text = send(sel::data_with_bytes, files.text.data(), files.text.size());
  const Object descriptor = require_object(send(sel::describe_program, text, weights, nullptr), "descriptor");
  return require_object(send(sel::program_with_descriptor, descriptor), "model");
}

// A program's folder gets deleted, so only an absolute path whose name consists of hashes is accepted.
bool is_a_programs_folder(const fs::path& folder) {
  constexpr std::size_t shortest_identifier = 32;
  const std::string name = folder.filename();
  return folder.is_absolute() && name.size() >= shortest_identifier &&
         name.find_first_not_of("0123456789abcdefABCDEF_") == std::string::npos;
}

fs::path folder_of(Id model) {
  fs::path folder = to_text(send(model, sel::program_folder));
  if (is_a_programs_folder(folder) && folder.filename() == to_text(send(model, sel::program_identifier)))
    return folder;
  throw Error(ErrorCode::load_failed,
              "The framework wants its files in {:?}, which is not named by the program.", folder.string());
}

}  // namespace

CompiledProgram::CompiledProgram(ProgramFiles files, fs::path note)
    : files_(std::move(files)),
      note_(std::move(note)),
      options_(send(sel::empty_dictionary)),
      model_(make_model(files_)),
      folder_(folder_of(model_)) {}

CompiledProgram::~CompiledProgram() {
  if (!is_loaded_) return;
  try {
    const AutoreleasePool pool;
    Id error = nullptr;
    if (!send(model_, sel::unload_program, usual_quality, &error))
      std::fprintf(stderr, "The program could not be unloaded: %s\n", error_text(error).c_str());
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
  }
}

void CompiledProgram::remove_noted_folder(const fs::path& note) {
  std::error_code gone;
  if (const fs::path folder = first_line_of(note); is_a_programs_folder(folder)) fs::remove_all(folder, gone);
  fs::remove(note, gone);
}

bool CompiledProgram::is_compiled() const {
  return send(model_, sel::program_is_compiled);
}

void CompiledProgram::purge() const {
  if (is_compiled()) send(model_, sel::purge_program);
}

double CompiledProgram::compile() const {
  return run_on_files(sel::compile_program, ErrorCode::compile_failed, "compile");
}

double CompiledProgram::load() {
  double milliseconds = 0;
  try {
    milliseconds = run_on_files(sel::load_program, ErrorCode::load_failed, "load");
  } catch (const Error& error) {
    if (error.code() != ErrorCode::load_failed) throw;
    std::this_thread::sleep_for(pause_before_second_load);
    milliseconds = run_on_files(sel::load_program, ErrorCode::load_failed, "load");
  }
  is_loaded_ = true;
  return milliseconds;
}

void CompiledProgram::evaluate(Id request) const {
  const AutoreleasePool pool;
  Id error = nullptr;
  if (send(model_, sel::evaluate_program, usual_quality, options_, request, &error)) return;
  throw Error(ErrorCode::predict_failed, "The Neural Engine could not run the program. It said: {}",
              error_text(error));
}

void CompiledProgram::begin_real_time() const {
  if (send(send(model_, sel::program_client), sel::begin_real_time)) return;
  throw Error(ErrorCode::predict_failed,
              "The system refused to begin a real-time task. Leave `realtime` out to measure without one.");
}

void CompiledProgram::end_real_time() const {
  if (send(send(model_, sel::program_client), sel::end_real_time)) return;
  throw Error(ErrorCode::predict_failed,
              "The system did not end the real-time task, so it may not have held.");
}

// Identical programs share one folder, even across processes, so the folder exists only during this call.
double CompiledProgram::run_on_files(const Step& step, ErrorCode code, std::string_view action) const {
  write_file(note_, folder_.native());
  const boost::scope::scope_exit clear_up([this] { remove_noted_folder(note_); });
  files_.write_to(folder_);
  const AutoreleasePool pool;
  Id error = nullptr;
  const Stopwatch running;
  if (send(model_, step, usual_quality, options_, &error)) return running.milliseconds();
  throw Error(code, "The Neural Engine could not {} the program. It said: {}", action, error_text(error));
}

}  // namespace aneprof::ane
