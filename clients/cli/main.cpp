#include "clients/cli/flags/invocation.hpp"

int main(int argc, char** argv) try {
  const auto parsed = aneprof::read_invocation(argc, argv);
  const auto* invocation = std::get_if<aneprof::Invocation>(&parsed);
  return static_cast<int>(invocation != nullptr ? invocation->command(*invocation)
                                                : std::get<aneprof::ExitStatus>(parsed));
} catch (const std::exception& exception) {
  return static_cast<int>(aneprof::report_fault(exception));
}
