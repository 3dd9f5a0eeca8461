#include "server/api/requests/target.hpp"

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <ranges>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

std::string percent_decoded(std::string_view text) try {
  std::string decoded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '%') {
      decoded += text[index];
      continue;
    }
    decoded += boost::algorithm::unhex(fmt::format("{:2}", text.substr(index + 1, 2)));
    index += 2;
  }
  return decoded;
} catch (const boost::algorithm::hex_decode_error&) {
  throw Error(ErrorCode::bad_request,
              "{:?} has a % with no two hex digits after it. Write a percent sign as %25.", text);
}

}  // namespace

std::optional<std::string> match_path(std::string_view pattern, std::string_view path) {
  const std::size_t opening = pattern.find('{');
  if (opening == std::string_view::npos)
    return pattern == path ? std::optional<std::string>("") : std::nullopt;
  const std::string_view before = pattern.substr(0, opening);
  const std::string_view after = pattern.substr(pattern.find('}') + 1);
  if (path.size() <= before.size() + after.size() || !path.starts_with(before) || !path.ends_with(after)) {
    return std::nullopt;
  }
  const std::string_view parameter = path.substr(before.size(), path.size() - before.size() - after.size());
  if (parameter.find('/') != std::string_view::npos) return std::nullopt;
  return percent_decoded(parameter);
}

NamedValues parse_query(std::string_view query) {
  NamedValues values;
  for (const auto part : std::views::split(query, '&')) {
    std::string pair(part.begin(), part.end());
    if (pair.empty()) continue;
    std::ranges::replace(pair, '+', ' ');
    const std::size_t equals = pair.find('=');
    values.emplace_back(percent_decoded(pair.substr(0, equals)),
                        equals == std::string::npos ? "" : percent_decoded(pair.substr(equals + 1)));
  }
  return values;
}

}  // namespace aneprof
