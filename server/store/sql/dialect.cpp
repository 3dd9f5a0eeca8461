#include "server/store/sql/dialect.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cctype>

namespace aneprof {

std::string in_sqlite(std::string sql) {
  boost::algorithm::replace_all(sql, "FOR UPDATE SKIP LOCKED", "");
  boost::algorithm::replace_all(sql, "FOR UPDATE", "");
  boost::algorithm::replace_all(sql, "CLOCK()", "CAST(UNIXEPOCH('subsec') * 1000000 AS INTEGER)");
  return sql;
}

std::string in_postgres(const std::string& sql) {
  std::string text;
  int highest = 0;
  for (std::size_t index = 0; index < sql.size(); ++index) {
    if (sql[index] != '?') {
      text += sql[index];
    } else if (std::isdigit(static_cast<unsigned char>(sql[index + 1])) != 0) {
      highest = std::max(highest, std::stoi(sql.substr(index + 1)));
      text += '$';
    } else {
      text += '$' + std::to_string(++highest);
    }
  }
  // The clock is read in a subquery, so that it is evaluated once and not for each row.
  boost::algorithm::replace_all(
      text, "CLOCK()", "(SELECT CAST(EXTRACT(EPOCH FROM STATEMENT_TIMESTAMP()) * 1000000 AS BIGINT))");
  return text;
}

}  // namespace aneprof
