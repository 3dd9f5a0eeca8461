#include "core/documents/lab/queries.hpp"
#include "core/gates/stored_comparison.hpp"
#include "core/report/text/comparison_text.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply compare_jobs(const Call& call, const JobReader& jobs) {
  const auto query = call.query<CompareQuery>();
  if (query.base.empty() || query.candidate.empty())
    throw Error(ErrorCode::invalid_request, "Give two job ids, as `base` and `candidate`.");
  JobRequest settings;
  Floor& floor = settings.floors.emplace()[name_of(Metric::predict_ms)];
  if (query.floor_percent) floor.percent = *query.floor_percent;
  if (query.floor_ms) floor.absolute = *query.floor_ms;

  if (query.accept) settings.accept = std::vector{*query.accept};
  const JobViewQuery view{.ops = true, .samples = false};
  const ComparisonReport report =
      compare_stored_jobs(jobs.get(query.base, view), jobs.get(query.candidate, view), settings);
  return query.format == "text"
             ? typed_response(Status::ok, "text/plain; charset=utf-8", comparison_report_text(report))
             : json_response(Status::ok, report);
}

}  // namespace aneprof
