#pragma once

#include <filesystem>

#include "core/engines/ane/program_files.hpp"
#include "core/engines/objc/message.hpp"

namespace aneprof::ane {

// Wraps the private framework's handle to a program. The system daemon, aned, holds the compiled code.
class CompiledProgram {
 public:
  // `note` is a file that records the path of the program's temporary folder while that folder exists, so
  // that the next launch can clean up if this launch is killed.
  CompiledProgram(ProgramFiles files, std::filesystem::path note);
  CompiledProgram(const CompiledProgram&) = delete;
  CompiledProgram& operator=(const CompiledProgram&) = delete;
  ~CompiledProgram();

  static void remove_noted_folder(const std::filesystem::path& note);

  const ProgramFiles& files() const { return files_; }
  bool is_compiled() const;
  void purge() const;
  // Both return the duration of the successful call in milliseconds. A failed load is retried once.
  double compile() const;
  double load();
  void evaluate(objc::Id request) const;

  void begin_real_time() const;
  void end_real_time() const;

 private:
  using Step = objc::Method<bool(objc::sel::Quality, objc::Id, objc::sel::ErrorOut)>;

  double run_on_files(const Step& step, ErrorCode code, std::string_view action) const;

  ProgramFiles files_;
  std::filesystem::path note_;
  objc::Object options_;
  objc::Object model_;
  std::filesystem::path folder_;
  bool is_loaded_ = false;
};

}  // namespace aneprof::ane
