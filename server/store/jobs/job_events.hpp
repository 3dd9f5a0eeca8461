#pragma once

#include <string>
#include <vector>

#include "core/documents/job.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

struct NumberedEvent {
  // Each job's events are numbered from 1.
  std::int64_t number = 0;
  JobEvent event;
};

void add_event(Connection& connection, const std::string& job_id, const JobEvent& event);
std::vector<NumberedEvent> events_after(Connection& connection, const std::string& job_id,
                                        std::int64_t number);

}  // namespace aneprof
