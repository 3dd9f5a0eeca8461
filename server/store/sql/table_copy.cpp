#include "server/store/sql/table_copy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <ranges>

namespace aneprof {
namespace {

// Each table comes after the tables that its foreign keys refer to.
constexpr auto copied_tables = std::to_array<std::string_view>({"identity",
                                                                "queue",
                                                                "tokens",
                                                                "models",
                                                                "model_files",
                                                                "predictions",
                                                                "batches",
                                                                "jobs",
                                                                "results",
                                                                "events",
                                                                "series",
                                                                "points",
                                                                "change_marks",
                                                                "machines",
                                                                "offers",
                                                                "needs",
                                                                "homes",
                                                                "model_contents",
                                                                "model_names",
                                                                "diff_summaries",
                                                                "benchmark_owners",
                                                                "retention_settings",
                                                                "unconfirmed_restores"});

}  // namespace

void copy_tables(Connection& from, Connection& to) {
  for (const std::string_view table : std::views::reverse(copied_tables)) {
    to.execute(fmt::format("DELETE FROM {}", table));
  }
  for (const std::string_view table : copied_tables) {
    std::string insert;
    from.scan(fmt::format("SELECT * FROM {}", table), [&](const Row& row) {
      if (insert.empty()) {
        insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", table, fmt::join(row.names(), ", "),
                             fmt::join(std::vector(row.names().size(), '?'), ", "));
      }
      to.execute(insert, row.values());
    });
  }
  to.execute("UPDATE machines SET lease_until = 0");
}

}  // namespace aneprof
