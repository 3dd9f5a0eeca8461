#include "clients/cli/web/hub_address.hpp"

#include <regex>

#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {

HubAddress HubAddress::parse(const std::string& text) {
  constexpr std::size_t longest = 2000;
  // A revision has no slash unless it is one of the Hub's own references, or writes it as %2F.
  static const std::regex form(
      R"(hf://(?:models/)?([\w][\w.-]*/[\w][\w.-]*)(?:@(refs/(?:pr|convert)/[^/]+|[^/]+))?(?:/(.*?))?/*)");
  std::smatch parts;
  if (text.size() > longest || !std::regex_match(text, parts, form) ||
      (parts[3].length() > 0 && !is_plain_relative_path(parts.str(3))))
    throw Error(ErrorCode::invalid_path,
                "{:?} must be like hf://OWNER/NAME, with perhaps @REVISION and then /PATH.",
                text.substr(0, longest));
  if (text.starts_with("hf://datasets/") || text.starts_with("hf://spaces/"))
    throw Error(ErrorCode::invalid_path,
                "{:?} is not in a model's repository. Download it, and give its path.", text);
  HubAddress address{.repository = parts[1], .path = parts[3]};
  if (parts[2].matched) address.revision = std::regex_replace(parts.str(2), std::regex("%2[Ff]"), "/");
  return address;
}

std::string HubAddress::text() const {
  return fmt::format("hf://{}@{}{}{}", repository, revision, path.empty() ? "" : "/", path);
}

}  // namespace aneprof
