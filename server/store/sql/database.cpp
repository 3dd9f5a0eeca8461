#include "server/store/sql/database.hpp"

#include <boost/scope/scope_exit.hpp>

namespace aneprof {

void Database::write(const Transaction& transaction, Durability durability) {
  writers_places_.acquire();
  const boost::scope::scope_exit leave([this] { writers_places_.release(); });
  write_rows(
      [&](Connection& connection) {
        connection.lock(Lock::writers, Sharing::alone);
        transaction(connection);
      },
      durability);
}

std::string Database::id() {
  std::string id;
  read(
      [&](Connection& connection) { id = connection.query("SELECT id FROM identity").front()["id"].text(); });
  return id;
}

}  // namespace aneprof
