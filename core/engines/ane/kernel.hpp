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

// The framework binds in the alphabetical order of the names, which is a map's.
using Ports = std::map<std::string, Port>;

// As the program itself declares them. Throws Error(unsupported_model) for one that cannot be run this way.
Signature signature_of_kernel(const CoreMlModel& model);

// A loaded program with surfaces of its own.
class Kernel {
 public:
  Kernel(const CoreMlModel& model, CompileCache& cache, const LaunchRequest& request);

  const Ports& inputs() const { return inputs_; }
  const Ports& outputs() const { return outputs_; }
  const CompiledProgram& program() const { return *ready_.program; }
  // Its compile, its load and its arithmetic.
  const Breakdown& facts() const { return ready_.times; }

  void evaluate() const { ready_.program->evaluate(request_); }

 private:
  Ports inputs_;
  Ports outputs_;
  objc::Object request_;
  // Last, so that it is unloaded while its surfaces are still there.
  ReadyProgram ready_;
};

}  // namespace aneprof::ane
