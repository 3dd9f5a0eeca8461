#include "server/store/jobs/routing.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

std::string short_hash(const std::string& text) {
  constexpr std::size_t length = 32;
  return digest_of_bytes(text).hex().substr(0, length);
}

// As when the lab began with one Mac and SQLite.
void find_home_in_history(Connection& connection, const std::string& habit, const std::string& route,
                          const Routing& routing) {
  static const std::string sql = fmt::format(
      "INSERT INTO homes (habit, place, route, machine) SELECT ?1, 1, ?2, name FROM series JOIN machines ON "
      "name = series.machine WHERE NOT EXISTS (SELECT 1 FROM homes WHERE habit = ?1) AND project = ?3 AND "
      "benchmark = ?4 AND {} ORDER BY sequence LIMIT 1 ON CONFLICT DO NOTHING",
      sql_of_suiting("name", "?2"));
  connection.execute(sql, {habit, route, routing.project, routing.benchmark});
}

}  // namespace

std::string give_route(Connection& connection, const std::string& job_id, const Routing& routing) {
  std::string route = routing.needs.empty() ? "" : short_hash(fmt::format("{}", routing.needs));
  for (const std::string& need : routing.needs) {
    connection.execute("INSERT INTO needs (route, need) VALUES (?, ?) ON CONFLICT DO NOTHING", {route, need});
  }
  std::optional<std::string> habit;
  if (routing.loyalty != Loyalty::none) {
    habit = short_hash(fmt::format("{:?} {:?} {}", routing.project, routing.benchmark, route));
    find_home_in_history(connection, *habit, route, routing);
  }
  if (habit || !route.empty()) {
    connection.execute("UPDATE jobs SET route = ?, habit = ?, waits_for_home = ? WHERE id = ?",
                       {route, habit, routing.loyalty == Loyalty::strict ? 1 : 0, job_id});
  }
  return route;
}

// The OFFSET keeps PostgreSQL from making a join of it, for which it would sort the whole queue.
std::string sql_of_suiting(std::string_view machine, std::string_view route) {
  return fmt::format(
      "NOT EXISTS (SELECT 1 FROM needs WHERE needs.route = {} AND NOT EXISTS (SELECT 1 FROM offers WHERE "
      "offers.machine = {} AND offer = need) LIMIT 1 OFFSET 0)",
      route, machine);
}

std::optional<std::string> lack_of_machines(Connection& connection, const std::string& route) {
  static const std::string sql = fmt::format("SELECT 1 FROM machines WHERE {} AND {} LIMIT 1",
                                             sql_of_being_at_work, sql_of_suiting("name", "?"));
  if (connection.query_one(sql, {route})) return std::nullopt;
  Traits needs;
  for (const Row& row : connection.query("SELECT need FROM needs WHERE route = ?", {route})) {
    needs.insert(row["need"].text());
  }
  // Beside what the user asked for, the engine is only noise.
  const auto is_engine = [](const std::string& need) { return need.starts_with("the engine"); };
  if (!std::ranges::all_of(needs, is_engine)) std::erase_if(needs, is_engine);
  return fmt::format("It waits for a machine{}{}. `aneprof machines` shows why none is at work.",
                     needs.empty() ? "" : " with ", fmt::join(needs, " and "));
}

}  // namespace aneprof
