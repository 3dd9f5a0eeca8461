#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "core/engines/ane/compiled_program.hpp"
#include "core/engines/loaded_model.hpp"

namespace aneprof::ane {

struct ReadyProgram {
  std::shared_ptr<const CompiledProgram> program;
  Breakdown times;
};

// Knows which programs the system has compiled for this chip and OS build. An entry is a copy of the program,
// which is what it takes to have the system drop it again. Its user holds the machine's lock.
class CompileCache {
 public:
  explicit CompileCache(const LaunchRequest& request);

  // A cold launch compiles regardless. An equal program that comes again is shared, and has no times.
  ReadyProgram load(ProgramFiles files);

 private:
  Breakdown load_or_compile(CompiledProgram& program, const std::filesystem::path& entry) const;
  void add(const ProgramFiles& files, const std::filesystem::path& entry) const;
  void shrink() const;
  void evict(const std::filesystem::path& entry) const;

  std::filesystem::path entries_;
  std::filesystem::path unfinished_;
  std::filesystem::path note_;
  std::string host_;
  bool is_cold_;
  std::map<std::filesystem::path, std::shared_ptr<const CompiledProgram>> loaded_;
};

}  // namespace aneprof::ane
