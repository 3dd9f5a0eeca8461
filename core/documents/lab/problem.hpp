#pragma once

#include <string>

namespace aneprof {

// This is an RFC 9457 error response, with the error's code added.
struct Problem {
  std::string type;
  std::string title;
  int status = 0;
  std::string detail;
  std::string code;
};

}  // namespace aneprof
