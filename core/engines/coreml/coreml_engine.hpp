#pragma once

#include <memory>

#include "core/engines/engine.hpp"

namespace aneprof {

std::unique_ptr<Engine> start_coreml();

}  // namespace aneprof
