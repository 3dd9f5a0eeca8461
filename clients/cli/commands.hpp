#pragma once

#include "clients/cli/invocation.hpp"

namespace aneprof {

// profile_command.cpp
ExitStatus run_profile(const Invocation& invocation);

// lookup_commands.cpp
ExitStatus run_inspect(const Invocation& invocation);
ExitStatus run_jobs(const Invocation& invocation);
ExitStatus run_cancel(const Invocation& invocation);
ExitStatus run_history(const Invocation& invocation);

}  // namespace aneprof
