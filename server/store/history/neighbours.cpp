#include "server/store/history/neighbours.hpp"

#include <fmt/format.h>

#include "server/store/history/history_store.hpp"

namespace aneprof {

Neighbours NeighbourFinder::around(const Series& series) const {
  const HistoryPoint& point = series.points.front();
  Neighbours neighbours;
  database_.read([&](Connection& connection) {
    const std::optional<std::int64_t> sequence = find_series(connection, series);
    if (!sequence) return;
    const auto nearest = [&](std::string_view side, std::string_view order) {
      const std::optional<Row> row =
          connection.query_one(fmt::format("SELECT * FROM points WHERE series = ? AND time {0} ? AND "
                                           "commit_id != ? ORDER BY time {1}, place {1} LIMIT 1",
                                           side, order),
                               {sequence, point.time, point.commit});
      return row ? std::optional(to_point(*row)) : std::nullopt;
    };
    neighbours = {.earlier = nearest("<=", "DESC"), .later = nearest(">", "ASC")};
  });
  return neighbours;
}

}  // namespace aneprof
