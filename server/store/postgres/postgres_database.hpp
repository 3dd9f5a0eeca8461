#pragma once

#include <memory>

#include "server/store/postgres/connection_pool.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

class Notifications;

// This is a fleet's database. Calls throw store_unavailable while the server is unreachable.
class PostgresDatabase final : public Database {
 public:
  // Creates the tables, or migrates them to this version's format. Daemons that start together take turns.
  explicit PostgresDatabase(const PostgresAddress& address);

  void read(const Transaction& transaction) override;
  // Runs a write on a connection of its own that has no timeouts.
  void write_at_length(const Transaction& transaction);

  bool is_shared() const override { return true; }
  void ping() override {
    read([](Connection& /*connection*/) {});
  }
  // Only a daemon that listens can announce.
  void announce(const std::string& topic) override;
  std::shared_ptr<void> listen(Listener listener) override;

  void copy_to(const std::filesystem::path& file) override;
  std::int64_t size_bytes() override;
  std::int64_t size_bytes_of_a_copy() override;

 private:
  void write_rows(const Transaction& transaction, Durability durability) override;
  void run(const std::string& begin, const Transaction& transaction);

  PostgresAddress address_;
  ConnectionPool pool_;
  std::weak_ptr<Notifications> notifications_;
};

}  // namespace aneprof
