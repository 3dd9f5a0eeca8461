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

// Tracks which programs the system has compiled for this chip and OS build. Each entry is a copy of the
// program, which is needed to purge it from the system later. The caller must hold the machine's lock.
class CompileCache {
 public:
  explicit CompileCache(const LaunchRequest& request);

  // A cold launch compiles even on a cache hit. A program loaded twice is shared, and reports its times once.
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
