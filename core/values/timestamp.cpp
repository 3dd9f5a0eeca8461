#include "core/values/timestamp.hpp"

#include <chrono>
#include <regex>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

namespace chrono = std::chrono;
using Moment = chrono::sys_time<chrono::microseconds>;

// A "+" that was typed into a URL arrives as a space, so a space also counts as the offset's sign.
const std::regex& time_pattern() {
  static const std::regex pattern(R"((\d{4})-(\d\d)-(\d\d))"
                                  R"((?:[Tt ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.(\d{1,9}))?)"
                                  R"( ?(?:[Zz]|([-+ ])([01]\d|2[0-3]):?([0-5]\d)))?)");
  return pattern;
}

enum Group : std::uint8_t {
  year = 1,
  month,
  day,
  hour,
  minute,
  second,
  fraction,
  sign,
  zone_hour,
  zone_minute
};

[[noreturn]] void refuse(std::string_view text) {
  throw Error(ErrorCode::invalid_request,
              "{:?} is not a time: expected one with a zone, such as 2026-01-31T09:30:00Z, or a date.", text);
}

}  // namespace

Timestamp Timestamp::now() {
  return Timestamp(
      chrono::floor<chrono::microseconds>(chrono::system_clock::now()).time_since_epoch().count());
}

Timestamp Timestamp::parse(std::string_view text) {
  std::match_results<std::string_view::const_iterator> match;
  if (!std::regex_match(text.begin(), text.end(), match, time_pattern())) refuse(text);
  const auto number = [&](Group group) { return match[group].matched ? std::stoi(match[group]) : 0; };

  const chrono::year_month_day date = chrono::year(number(year)) / number(month) / number(day);
  if (!date.ok()) refuse(text);
  const auto zone = chrono::hours(number(zone_hour)) + chrono::minutes(number(zone_minute));
  const chrono::microseconds decimals(std::stoi((match[fraction].str() + "000000").substr(0, 6)));
  const Moment local = chrono::sys_days(date) + chrono::hours(number(hour)) +
                       chrono::minutes(number(minute)) + chrono::seconds(number(second)) + decimals;
  const Moment moment = match[sign].str() == "-" ? local + zone : local - zone;

  // text() has room for four digits of year.
  const int utc_year = static_cast<int>(chrono::year_month_day(chrono::floor<chrono::days>(moment)).year());
  if (utc_year < 1 || utc_year > 9999) refuse(text);
  return Timestamp(moment.time_since_epoch().count());
}

std::string Timestamp::text() const {
  const Moment moment{chrono::microseconds(microseconds_)};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss time(moment - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time.hours().count(), time.minutes().count(), time.seconds().count(),
                     time.subseconds().count());
}

}  // namespace aneprof
