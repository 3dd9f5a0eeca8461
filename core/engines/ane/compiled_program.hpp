#pragma once

#include <filesystem>

#include "core/engines/ane/program_files.hpp"
#include "core/engines/objc/message.hpp"

namespace aneprof::ane {

// A program as the private framework holds it. What is compiled lives with the system's daemon, aned.
class CompiledProgram {
 public:
  // `note` names the program's temporary folder while there is one, for whoever follows a launch that was
  // killed.
  CompiledProgram(ProgramFiles files, std::filesystem::path note);
  CompiledProgram(const CompiledProgram&) = delete;
  CompiledProgram& operator=(const CompiledProgram&) = delete;
  ~CompiledProgram();

  static void remove_noted_folder(const std::filesystem::path& note);

  const ProgramFiles& files() const { return files_; }
  bool is_compiled() const;
  void purge() const;
  // Both return the milliseconds of the call that succeeded. A load is tried twice.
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
