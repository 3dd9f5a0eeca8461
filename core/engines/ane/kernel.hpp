#pragma once

#include <map>
#include <string>

#include "core/engines/ane/compile_cache.hpp"
#include "core/engines/ane/surface.hpp"

namespace aneprof::ane {

struct Port {
  DataType type = DataType::unknown;
  Shape shape;
  Surface surface;
};

// The framework binds ports in the alphabetical order of their names, which is also the order of a map.
using Ports = std::map<std::string, Port>;

// Returns the program's declared signature. Throws Error(unsupported_model) if this engine cannot run it.
Signature signature_of_kernel(const CoreMlModel& model);

// A kernel is a loaded program together with its own input and output surfaces.
class Kernel {
 public:
  Kernel(const CoreMlModel& model, CompileCache& cache, const LaunchRequest& request);

  const Ports& inputs() const { return inputs_; }
  const Ports& outputs() const { return outputs_; }
  const CompiledProgram& program() const { return *ready_.program; }
  // Returns the compile time, the load time and the FLOP count.
  const Breakdown& facts() const { return ready_.times; }

  void evaluate() const { ready_.program->evaluate(request_); }

 private:
  Ports inputs_;
  Ports outputs_;
  objc::Object request_;
  // This member is last, so that the program is unloaded before its surfaces are destroyed.
  ReadyProgram ready_;
};

}  // namespace aneprof::ane
