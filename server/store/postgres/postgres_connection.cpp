#include "server/store/postgres/postgres_connection.hpp"

#include <poll.h>

#include <array>
#include <cmath>

#include "server/store/postgres/postgres_values.hpp"
#include "server/store/sql/dialect.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {
namespace {

// A server that has been silent for this long counts as unavailable.
constexpr int longest_wait_ms = 30'000;
constexpr int most_unanswered = 256;
// This spells "anep". Two numbers name an advisory lock, and this one keeps ours apart from other programs'.
constexpr int advisory_lock_family = 0x616e6570;

pg_conn* connect_to(const PostgresAddress& address) {
  // The options before `dbname` are defaults, which the URL can override.
  const std::array keywords = {"connect_timeout",           "keepalives_idle",
                               "keepalives_interval",       "keepalives_count",
                               "fallback_application_name", "dbname",
                               "client_encoding",           static_cast<const char*>(nullptr)};
  const std::array values = {
      "5", "10", "5", "3", "aneprofd", address.url.c_str(), "UTF8", static_cast<const char*>(nullptr)};
  return libpq().PQconnectdbParams(keywords.data(), values.data(), 1);
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find('\n'));
}

// The codes mean a lost connection, a shutdown, too many connections, an idle transaction, and a standby.
bool means_an_outage(std::string_view state) {
  return state.empty() || state.starts_with("08") || state.starts_with("57P") || state == "53300" ||
         state == "25P03" || state == "25006";
}

}  // namespace

PostgresConnection::PostgresConnection(const PostgresAddress& address)
    : handle_(connect_to(address), libpq().PQfinish) {
  const Libpq& pq = libpq();
  check(pq.PQstatus(handle_.get()) == CONNECTION_OK ? 1 : 0);
  pq.PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  check(pq.PQsetnonblocking(handle_.get(), 1) == 0 ? pq.PQenterPipelineMode(handle_.get()) : 0);
  // Each statement has an index made for it. A plan cached while the tables were small must use the index.
  run_script(
      fmt::format("SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; "
                  "SET plan_cache_mode = force_generic_plan; SET idle_in_transaction_session_timeout = {}",
                  std::lround(std::ceil(address.longest_silence_s * 1000))));
}

std::vector<Row> PostgresConnection::fetch_rows(const std::string& sql, const SqlValues& parameters) {
  enqueue(sql, parameters);
  return rows_of(synchronise().get());
}

void PostgresConnection::send(const std::string& sql, const SqlValues& parameters) {
  enqueue(sql, parameters);
  if (unanswered_ >= most_unanswered) synchronise();
}

void PostgresConnection::scan(const std::string& sql, const std::function<void(Row)>& take) {
  execute("DECLARE scanned NO SCROLL CURSOR FOR " + sql);
  for (bool has_more = true; has_more;) {
    // The FETCH is not prepared, since its columns differ from one scan to the next.
    check(libpq().PQsendQueryParams(handle_.get(), "FETCH 100 FROM scanned", 0, nullptr, nullptr, nullptr,
                                    nullptr, binary_format));
    std::vector<Row> rows = rows_of(synchronise().get());
    has_more = !rows.empty();
    for (Row& row : rows) {
      take(std::move(row));
    }
  }
  execute("CLOSE scanned");
}

// Leaves pipeline mode for the script, because a pipeline takes only one statement at a time.
void PostgresConnection::run_script(const std::string& sql) {
  if (unanswered_ > 0) synchronise();
  check(libpq().PQexitPipelineMode(handle_.get()));
  check(libpq().PQsendQuery(handle_.get(), sql.c_str()));
  while (const Result result = next_result()) {
    check(result.get());
  }
  check(libpq().PQenterPipelineMode(handle_.get()));
}

void PostgresConnection::lock(Lock lock, Sharing sharing) {
  execute(sharing == Sharing::alone ? "SELECT pg_advisory_xact_lock(?, ?)"
                                    : "SELECT pg_advisory_xact_lock_shared(?, ?)",
          {advisory_lock_family, static_cast<int>(lock)});
}

std::int64_t PostgresConnection::format() {
  if (!query_one(
          "SELECT 1 FROM pg_tables WHERE schemaname = CURRENT_SCHEMA() AND tablename = 'aneprof_format'"))
    return 0;
  return query("SELECT format FROM aneprof_format").at(0)["format"].integer();
}

void PostgresConnection::set_format(std::int64_t format) {
  execute("UPDATE aneprof_format SET format = ?", {format});
}

void PostgresConnection::lift_time_limits() {
  has_time_limit_ = false;
  run_script("SET idle_in_transaction_session_timeout = 0");
}

void PostgresConnection::roll_back() noexcept {
  try {
    // Closing a connection that has failed rolls it back.
    if (!has_failed_) query("ROLLBACK");
  } catch (const std::exception&) {
    has_failed_ = true;
  }
}

bool PostgresConnection::is_fit_for_reuse() const {
  pollfd watched{.fd = socket(), .events = POLLIN};
  return !has_failed_ && has_time_limit_ && ::poll(&watched, 1, 0) == 0;
}

int PostgresConnection::socket() const {
  return libpq().PQsocket(handle_.get());
}

std::vector<std::string> PostgresConnection::take_notifications() {
  const Libpq& pq = libpq();
  check(pq.PQconsumeInput(handle_.get()));
  std::vector<std::string> payloads;
  while (PGnotify* notification = pq.PQnotifies(handle_.get())) {
    const std::unique_ptr<void, void (*)(void*)> owned(notification, pq.PQfreemem);
    if (notification->be_pid != pq.PQbackendPID(handle_.get())) payloads.emplace_back(notification->extra);
  }
  return payloads;
}

void PostgresConnection::enqueue(const std::string& sql, const SqlValues& parameters) {
  const auto [entry, is_new] = statement_names_.try_emplace(sql, std::to_string(statement_names_.size()));
  const char* name = entry->second.c_str();
  if (is_new) check(libpq().PQsendPrepare(handle_.get(), name, in_postgres(sql).c_str(), 0, nullptr));
  const PostgresParameters given(parameters);
  check(libpq().PQsendQueryPrepared(handle_.get(), name, given.count(), given.starts(), given.lengths(),
                                    given.formats(), binary_format));
  ++unanswered_;
}

PostgresConnection::Result PostgresConnection::synchronise() {
  check(libpq().PQpipelineSync(handle_.get()));
  unanswered_ = 0;
  Result last(nullptr, libpq().PQclear);
  while (true) {
    Result result = next_result();
    // A null separates one statement's result from the next one's.
    if (!result) result = next_result();
    if (result && libpq().PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) return last;
    check(result.get());
    last = std::move(result);
  }
}

PostgresConnection::Result PostgresConnection::next_result() {
  const Libpq& pq = libpq();
  while (true) {
    const int unsent = pq.PQflush(handle_.get());
    check(unsent + 1);
    if (pq.PQisBusy(handle_.get()) == 0) return {pq.PQgetResult(handle_.get()), pq.PQclear};
    pollfd watched{.fd = socket(), .events = static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN)};
    if (::poll(&watched, 1, has_time_limit_ ? longest_wait_ms : -1) == 0)
      give_up(fmt::format("it was silent for {} s", longest_wait_ms / 1000));
    check(pq.PQconsumeInput(handle_.get()));
  }
}

void PostgresConnection::check(int status) {
  if (status == 0) give_up(first_line(libpq().PQerrorMessage(handle_.get())));
}

void PostgresConnection::check(const pg_result* result) {
  const ExecStatusType status = libpq().PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return;
  // The rest of the pipeline is skipped, with the statements that it would have prepared.
  has_failed_ = true;
  const auto field = [&](int code) -> std::string_view {
    const char* text = libpq().PQresultErrorField(result, code);
    return text == nullptr ? "" : text;
  };
  const std::string_view state = field(PG_DIAG_SQLSTATE);
  const std::string_view message = field(PG_DIAG_MESSAGE_PRIMARY);
  if (means_an_outage(state)) give_up(first_line(libpq().PQerrorMessage(handle_.get())));
  // The codes mean a duplicate key, a serialisation failure, and a deadlock.
  if (state == "23505" || state == "40001" || state == "40P01")
    throw Collision(ErrorCode::internal, "The database failed: {}.", message);
  if (state == "53100")
    throw Error(ErrorCode::disk_full, "PostgreSQL's disk is full. Try again once there is room.");
  if (state == "22021") throw Error(ErrorCode::invalid_request, "A name or an id is not UTF-8.");
  if (state == "42501")
    throw Error(ErrorCode::internal, "PostgreSQL refused: {}. The daemon's role must own the database.",
                message);
  if (state == "54000")
    throw Error(ErrorCode::too_large, "A name or a path is too long for PostgreSQL: {}.", message);
  throw Error(ErrorCode::internal, "The database failed: {}.", message);
}

void PostgresConnection::give_up(std::string_view reason) {
  has_failed_ = true;
  throw outage("PostgreSQL", reason);
}

}  // namespace aneprof
