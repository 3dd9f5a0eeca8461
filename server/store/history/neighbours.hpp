#pragma once

#include <optional>

#include "core/documents/history/history.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Holds the points of the nearest other commits. There is a later one when old commits are filled in.
struct Neighbours {
  std::optional<HistoryPoint> earlier;
  std::optional<HistoryPoint> later;
};

class NeighbourFinder {
 public:
  explicit NeighbourFinder(Database& database) : database_(database) {}

  // The series has one point, which names its commit and is not stored yet.
  Neighbours around(const Series& series) const;

 private:
  Database& database_;
};

}  // namespace aneprof
