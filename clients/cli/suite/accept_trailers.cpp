#include "clients/cli/suite/accept_trailers.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <ranges>

#include "clients/cli/client/accepted_gates.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/report/parts/table.hpp"
#include "core/values/commit_hash.hpp"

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

// A revert that was itself reverted undoes nothing.
std::vector<GitRepository::Message> without_the_reverted(std::vector<GitRepository::Message> messages) {
  std::vector<GitRepository::Message> standing;
  for (GitRepository::Message& message : std::views::reverse(messages)) {
    const auto reverts_it = [&](const GitRepository::Message& later) {
      return later.text.find("This reverts commit " + message.commit) != std::string::npos;
    };
    if (std::ranges::none_of(standing, reverts_it)) standing.push_back(std::move(message));
  }
  std::ranges::reverse(standing);
  return standing;
}

void note_lapsed(SuiteManifest& suite, const std::string& gate, const std::string& commit,
                 const GitRepository& git, const CheckoutFiles& files) {
  const std::set<std::string> changed = git.files_changed_since(commit);
  const bool has_new_sources =
      std::ranges::any_of(changed, [&](const std::string& path) { return may_be_a_source(path, suite); });
  for (ListedBenchmark& listed : suite.benchmarks) {
    const bool was_built_anew =
        has_new_sources && listed.path && !files.is_tracked(files.path_on_disk(*listed.path));
    // A download changes with its line of the suite file.
    if (!was_built_anew && entries_touching(changed, listed.path.value_or(suite.file)).empty()) continue;
    if (!listed.lapsed_accepts) listed.lapsed_accepts.emplace();
    listed.lapsed_accepts->push_back(gate);
  }
}

}  // namespace

void add_accepted_base_gate(BatchRequest& batch, const std::string& parent, const GitRepository& git) {
  if (batch.accept) return;
  for (const auto& [commit, text] : git.messages_since(parent)) {
    if (std::ranges::count(gates_named_in(text), base_gate) == 0) continue;
    batch.accept = std::vector<std::string>{base_gate};
    batch.accepted_by = std::map<std::string, std::string>{{base_gate, commit}};
  }
}

void add_accepted_gates(BatchRequest& batch, const std::string& merge_base, const GitRepository& git,
                        const CheckoutFiles& files) {
  const std::vector<std::string> by_flag = batch.accept.value_or(std::vector<std::string>());
  for (const auto& [commit, text] : without_the_reverted(git.messages_since(merge_base))) {
    for (const std::string& name : gates_named_in(text)) {
      if (const std::optional<std::string> fault = fault_in_accepted_gate(name)) {
        print_notice(printable(fmt::format("aneprof: The Aneprof-Accept of commit {} is ignored. {}",
                                           commit_text(commit), *fault)));
        continue;
      }
      if (std::ranges::count(by_flag, name) > 0) continue;
      if (!batch.accept) batch.accept.emplace();
      if (!batch.accepted_by) batch.accepted_by.emplace();
      if (std::ranges::count(*batch.accept, name) == 0) batch.accept->push_back(name);
      (*batch.accepted_by)[name] = commit;
    }
  }
  for (const auto& [gate, commit] : batch.accepted_by.value_or(std::map<std::string, std::string>())) {
    note_lapsed(batch.suite.value(), gate, commit, git, files);
  }
}

}  // namespace aneprof
