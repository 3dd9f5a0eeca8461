#include "server/store/jobs/routing.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/system/sha256.hpp"
#include "core/system/uuid.hpp"

namespace aneprof {
namespace {

std::string short_hash(const std::string& text) {
  constexpr std::size_t length = 32;
  return digest_of_bytes(text).hex().substr(0, length);
}

Traits needs_of_route(Connection& connection, const std::string& route) {
  Traits needs;
  for (const Row& row : connection.query("SELECT kind, value FROM needs WHERE route = ?", {route})) {
    needs.emplace(row["kind"].enumerator<TraitKind>(), row["value"].text());
  }
  return needs;
}

// Only one writer runs at a time, so no two routes get the same needs.
std::string find_or_add_route(Connection& connection, const Traits& needs) {
  const Trait& one = *needs.rbegin();
  for (const Row& row :
       connection.query("SELECT route FROM needs WHERE kind = ? AND value = ?", {one.kind, one.value})) {
    if (needs_of_route(connection, row["route"].text()) == needs) return row["route"].text();
  }
  std::string route = new_uuid();
  for (const Trait& need : needs) {
    connection.execute("INSERT INTO needs (route, kind, value) VALUES (?, ?, ?)",
                       {route, need.kind, need.value});
  }
  return route;
}

// A benchmark may have a history and no home, as when its lab began with one Mac and SQLite.
void find_home_in_history(Connection& connection, const std::string& affinity_key, const std::string& route,
                          const Routing& routing) {
  static const std::string sql = fmt::format(
      R"sql(
        INSERT INTO homes (affinity_key, place, route, machine) SELECT ?1, 1, ?2, name
        FROM series JOIN machines ON name = series.machine WHERE NOT EXISTS (SELECT 1 FROM homes
        WHERE affinity_key = ?1) AND project = ?3 AND benchmark = ?4 AND {}
        ORDER BY sequence LIMIT 1 ON CONFLICT DO NOTHING)sql",
      sql_of_suiting("name", "?2"));
  connection.execute(sql, {affinity_key, route, routing.project, routing.benchmark});
}

}  // namespace

std::string give_route(Connection& connection, const std::string& job_id, const Routing& routing) {
  std::string route = routing.needs.empty() ? "" : find_or_add_route(connection, routing.needs);
  std::optional<std::string> affinity_key;
  if (routing.affinity != Affinity::none) {
    affinity_key = short_hash(fmt::format("{:?} {:?} {}", routing.project, routing.benchmark, route));
    find_home_in_history(connection, *affinity_key, route, routing);
  }
  if (affinity_key || !route.empty()) {
    connection.execute("UPDATE jobs SET route = ?, affinity_key = ?, waits_for_home = ? WHERE id = ?",
                       {route, affinity_key, routing.affinity == Affinity::strict ? 1 : 0, job_id});
  }
  return route;
}

// The OFFSET keeps PostgreSQL from turning the subquery into a join, for which it would sort the whole queue.
std::string sql_of_suiting(std::string_view machine, std::string_view route) {
  return fmt::format(
      R"sql(
        NOT EXISTS (SELECT 1 FROM needs WHERE needs.route = {} AND NOT EXISTS (SELECT 1 FROM offers
        WHERE offers.machine = {} AND offers.kind = needs.kind
        AND offers.value = needs.value) LIMIT 1 OFFSET 0))sql",
      route, machine);
}

std::optional<std::string> lack_of_machines(Connection& connection, const std::string& route) {
  static const std::string sql = fmt::format("SELECT 1 FROM machines WHERE {} AND {} LIMIT 1",
                                             sql_of_being_at_work, sql_of_suiting("name", "?"));
  if (connection.query_one(sql, {route})) return std::nullopt;
  Traits needs = needs_of_route(connection, route);
  // The engine is left out of the message when there are other needs, which the user asked for.
  const auto is_engine = [](const Trait& need) {
    return need.kind == TraitKind::engine || need.kind == TraitKind::default_engine;
  };
  if (!std::ranges::all_of(needs, is_engine)) std::erase_if(needs, is_engine);
  return fmt::format("It waits for a machine{}{}. `aneprof machines` shows why none is at work.",
                     needs.empty() ? "" : " with ", traits_text(needs));
}

}  // namespace aneprof
