#include "server/store/history/project_summary.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "core/documents/result.hpp"
#include "core/json/json_text.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

// A change is recent if it is among this many runs of its series.
constexpr std::int64_t recent_runs = 60;
constexpr std::ptrdiff_t listed_runs = 30;

// The search for the word spares parsing the many results that failed nothing.
std::vector<Gate> failed_gates_of(Connection& connection, const std::string& job) {
  const std::optional<Row> row = connection.query_one(
      R"sql(SELECT summary FROM results WHERE job_id = ? AND summary LIKE '%"failed"%')sql", {job});
  if (!row) return {};
  std::vector<Gate> gates =
      from_json_text<JobResult>((*row)["summary"].text()).gates.value_or(std::vector<Gate>());
  std::erase_if(gates, [](const Gate& gate) { return gate.status != GateStatus::failed; });
  return gates;
}

MachineSummary summary_of(Connection& connection, Series series) {
  std::vector<HistoryPoint>& points = series.points;
  points.erase(points.begin(), points.end() - std::min(std::ssize(points), listed_runs));
  if (!series.change_points.empty()) series.change_points = {series.change_points.back()};
  std::vector<Gate> gates = failed_gates_of(connection, points.back().job);
  return {.series = std::move(series), .failed_gates = std::move(gates)};
}

// Gives whether a gate failed, and the largest worsening in percent that nobody has marked.
using Badness = std::pair<bool, double>;

Badness badness_of(const BenchmarkRow& row) {
  constexpr double from_nothing_percent = 100;
  Badness worst;
  for (const MachineSummary& machine : row.machines) {
    worst.first = worst.first || !machine.failed_gates.empty();
    for (const ChangePoint& change : machine.series.change_points) {
      if (change.is_worse && change.mark == ChangeMark::none)
        worst.second = std::max(worst.second, std::abs(change.percent.value_or(from_nothing_percent)));
    }
  }
  return worst;
}

void require_project(Database& database, const std::string& project) {
  std::vector<std::string> known;
  std::ranges::transform(list_projects(database).projects, std::back_inserter(known), &ProjectName::name);
  if (std::ranges::count(known, project) > 0) return;
  throw Error(ErrorCode::not_found, "No history has the project {:?}.{}", project,
              known.empty() ? "" : ' ' + suggest(project, known));
}

}  // namespace

ProjectList list_projects(Database& database) {
  ProjectList list;
  database.read([&](Connection& connection) {
    list.projects.clear();
    for (const Row& row : connection.query(R"sql(
        SELECT project, COUNT(DISTINCT benchmark) AS benchmarks FROM series
        WHERE EXISTS (SELECT 1 FROM points WHERE points.series = series.sequence)
        GROUP BY project ORDER BY project)sql")) {
      list.projects.push_back({.name = row["project"].text(), .benchmarks = row["benchmarks"].integer()});
    }
  });
  return list;
}

ProjectSummary summarise_project(Database& database, const std::string& project, const ProjectQuery& query,
                                 const SeriesReading& before_each) {
  // The keys sort by the benchmark's name, and the machines of a row by theirs.
  std::map<std::string, std::map<std::string, MachineSummary>> found;
  std::set<std::string> machines;
  for_each_series_of(database, project, query.metric, recent_runs, before_each,
                     [&](Connection& connection, Series series) {
                       const std::string machine = std::exchange(series.machine, "");
                       machines.insert(machine);
                       if (!boost::algorithm::icontains(series.benchmark, query.search)) return;
                       MachineSummary& summary = found[key_text_of(series)][machine];
                       series.machine = machine;
                       summary = summary_of(connection, std::move(series));
                     });
  if (machines.empty()) require_project(database, project);

  ProjectSummary summary{.machines = {machines.begin(), machines.end()}, .row_count = std::ssize(found)};
  for (auto& [key, by_machine] : found) {
    BenchmarkRow& row = summary.rows.emplace_back();
    std::ranges::move(std::views::values(by_machine), std::back_inserter(row.machines));
    if (badness_of(row) != Badness()) ++summary.worse_count;
  }
  if (query.order == "worst") std::ranges::stable_sort(summary.rows, std::greater(), badness_of);
  summary.rows.resize(std::min<std::size_t>(summary.rows.size(), query.limit));
  return summary;
}

}  // namespace aneprof
