#include "server/store/jobs/job_events.hpp"

#include "core/json/json_text.hpp"

namespace aneprof {

void add_event(Connection& connection, const std::string& job_id, const JobEvent& event) {
  connection.execute(
      R"sql(
        INSERT INTO events (job_id, number, event) SELECT ?, COALESCE(MAX(number), 0) + 1, ?
        FROM events WHERE job_id = ?)sql",
      {job_id, to_json_text(event), job_id});
}

std::vector<NumberedEvent> events_after(Connection& connection, const std::string& job_id,
                                        std::int64_t number) {
  std::vector<NumberedEvent> events;
  for (const Row& row :
       connection.query("SELECT number, event FROM events WHERE job_id = ? AND number > ? ORDER BY number",
                        {job_id, number})) {
    events.push_back(
        {.number = row["number"].integer(), .event = from_json_text<JobEvent>(row["event"].text())});
  }
  return events;
}

}  // namespace aneprof
