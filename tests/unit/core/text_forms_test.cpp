#include <doctest/doctest.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "core/documents/fallback.hpp"
#include "core/json/json_text.hpp"
#include "core/text/assignment.hpp"
#include "core/text/csv_cell.hpp"
#include "core/text/shell_word.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {
namespace {

std::vector<std::string> texts_made_of(const std::vector<std::string>& pieces, int count) {
  std::seed_seq seed{1};
  std::mt19937 chance(seed);
  std::vector<std::string> texts(count);
  for (std::string& text : texts) {
    while (chance() % 6 != 0) {
      text += pieces[chance() % pieces.size()];
    }
  }
  return texts;
}

}  // namespace

TEST_CASE("any name comes back from a flag's NAME=VALUE") {
  for (const std::string& name : texts_made_of({"a", "=", "\\"}, 2000)) {
    const Assignment read = Assignment::parse(Assignment{.name = name, .value = name}.text()).value();
    CHECK(read.name == name);
    CHECK(read.value == name);
  }
  CHECK(Assignment::parse(R"(a\b=c=d)").value().name == R"(a\b)");
  CHECK_FALSE(Assignment::parse(R"(a\=b)"));
}

TEST_CASE("an empty word is still a word to a shell") {
  CHECK(shell_word("") == "''");
}

TEST_CASE("a CSV cell has no control character, and its text comes back") {
  for (const std::string& text :
       texts_made_of({"_", "x00", "1B", "5F", "\x1B", "\r", "\x7F", "\u009B", "\u00A9", "\u011B"}, 5000)) {
    const std::string cell = with_controls_escaped(text);
    CHECK(cell.find_first_of("\x1B\r\x7F") == std::string::npos);
    CHECK(cell.find("\u009B") == std::string::npos);
    CHECK(with_controls_restored(cell) == text);
  }
}

TEST_CASE("a long document, which is read in pieces, comes back whole") {
  FallbackList list{
      .fallbacks = {{.notes = texts_made_of({"\"", "\\", "[", "]", "{", "}", ",", ":", " "}, 50'000)}, {}}};
  for (const std::string& note : list.fallbacks.front().notes) {
    list.fallbacks.front().further_causes[note] = 1;
  }
  const std::string text = to_json_text(list);
  CHECK(to_json_text(from_json_text<FallbackList>(" \n" + text)) == text);
  CHECK_THROWS_AS(from_json_text<FallbackList>(text.substr(0, text.size() - 1)), Error);
}

TEST_CASE("a LaunchAgent that has no route to its database is told of Local Network privacy") {
  const auto advises = [](const char* service, int cause) {
    ::setenv("ANEPROF_SERVICE", service, 1);
    const std::string message =
        outage("PostgreSQL", std::string("connection failed: ") + std::strerror(cause)).what();
    ::unsetenv("ANEPROF_SERVICE");
    return message.find("--system") != std::string::npos;
  };
  CHECK(advises("launch_agent", EHOSTUNREACH));
  CHECK_FALSE(advises("launch_agent", ECONNREFUSED));
  CHECK_FALSE(advises("launch_daemon", EHOSTUNREACH));
}

}  // namespace aneprof
