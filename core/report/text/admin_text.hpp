#pragma once

#include <string>
#include <vector>

#include "core/documents/lab/fleet.hpp"
#include "core/documents/lab/queue_status.hpp"
#include "core/documents/lab/token.hpp"
#include "core/documents/lab/upkeep.hpp"

namespace aneprof {

std::string queue_text(const QueueStatus& queue);
std::string fleet_text(const Fleet& fleet);
std::string tokens_text(const std::vector<AccessToken>& tokens);
std::string clean_up_text(const CleanUpReport& report);

}  // namespace aneprof
