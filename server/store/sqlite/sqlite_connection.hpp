#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "server/store/sql/connection.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace aneprof {

class SqliteConnection final : public Connection {
 public:
  enum class Access : std::uint8_t { read_write, read_only };
  // The page cache starts small, since the OS caches the file too, and an idle daemon should leave the memory
  // to the models.
  enum class Cache : std::uint8_t { small, large };

  explicit SqliteConnection(const std::filesystem::path& path, Access access = Access::read_write);

  void scan(const std::string& sql, const std::function<void(Row)>& take) override;
  void run_script(const std::string& sql) override;
  void lock(Lock /*lock*/, Sharing /*sharing*/) override {}
  std::int64_t format() override;
  void set_format(std::int64_t format) override;

  void set_cache(Cache cache);
  void roll_back() noexcept;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  std::vector<Row> fetch_rows(const std::string& sql, const SqlValues& parameters) override;
  void send(const std::string& sql, const SqlValues& parameters) override;

  void step_through(const std::string& sql, const SqlValues& parameters,
                    const std::function<void(Row)>& take);
  void check(int status) const;
  sqlite3_stmt* prepare(const std::string& sql);
  void bind(sqlite3_stmt* statement, const SqlValues& parameters) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, Statement> statements_;
};

}  // namespace aneprof
