#pragma once

#include "core/model/graph/graph.hpp"

namespace aneprof {

namespace mil_format {
class Program;
}

Program read_program(const mil_format::Program& message);

}  // namespace aneprof
