#include "clients/cli/suite/accept_trailers.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <ranges>

#include "clients/cli/accepted_gates.hpp"
#include "clients/cli/status_line.hpp"
#include "core/documents/commit_hash.hpp"
#include "core/report/table.hpp"

namespace aneprof {
namespace {

// Any line of the message will do, since people do not always keep trailers to its last paragraph.
std::vector<std::string> gates_named_in(const std::string& message) {
  constexpr std::string_view key = "Aneprof-Accept:";
  std::vector<std::string> names;
  for (const auto part : std::views::split(message, '\n')) {
    const std::string line(part.begin(), part.end());
    if (!boost::algorithm::istarts_with(line, key)) continue;
    std::vector<std::string> words;
    for (std::string& word :
         boost::algorithm::split(words, line.substr(key.size()), boost::algorithm::is_any_of(","))) {
      boost::algorithm::trim(word);
      if (!word.empty()) names.push_back(std::move(word));
    }
  }
  return names;
}

}  // namespace

void add_accepted_gates(BatchRequest& batch, const std::vector<GitRepository::Message>& messages) {
  for (const auto& [commit, text] : messages) {
    for (const std::string& name : gates_named_in(text)) {
      if (const std::optional<std::string> fault = fault_in_accepted_gate(name)) {
        print_notice(printable(fmt::format("aneprof: The Aneprof-Accept of commit {} is ignored. {}",
                                           commit_text(commit), *fault)));
        continue;
      }
      if (!batch.accept) batch.accept.emplace();
      if (!batch.accepted_by) batch.accepted_by.emplace();
      if (std::ranges::count(*batch.accept, name) == 0) batch.accept->push_back(name);
      (*batch.accepted_by)[name] = commit;
    }
  }
}

}  // namespace aneprof
