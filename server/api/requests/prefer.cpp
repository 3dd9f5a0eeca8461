#include "server/api/requests/prefer.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr std::chrono::seconds bare_wait(60);
constexpr std::chrono::seconds longest_wait = std::chrono::days(7);

std::string trimmed(const std::string& text) {
  return boost::algorithm::trim_copy_if(text, boost::algorithm::is_any_of(" \t\""));
}

std::chrono::seconds to_wait(const std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(ErrorCode::invalid_request, "`Prefer: wait=N` takes a whole number of seconds, and not {:?}.",
                text);
  }
  // On overflow, from_chars leaves `seconds` at the longest wait.
  std::int64_t seconds = longest_wait.count();
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  return std::min(std::chrono::seconds(seconds), longest_wait);
}

}  // namespace

std::optional<std::chrono::seconds> preferred_wait(std::string_view header) {
  for (const auto part : std::views::split(header, ',')) {
    const std::string preference(part.begin(), std::ranges::find(part, ';'));
    const std::size_t equals = preference.find('=');
    if (!boost::algorithm::iequals(trimmed(preference.substr(0, equals)), "wait")) continue;
    return equals == std::string::npos ? bare_wait : to_wait(trimmed(preference.substr(equals + 1)));
  }
  return std::nullopt;
}

}  // namespace aneprof
