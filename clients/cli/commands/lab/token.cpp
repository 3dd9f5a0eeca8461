#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/client_flags.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/admin_text.hpp"

namespace aneprof {
namespace {

struct TokenOptions : DataFolderOptions {
  std::string name;
  // `confirm` takes several names.
  std::vector<std::string> names;
  Omittable<Scope> scope;
};

void add_token_create_flags(CLI::App& app, TokenOptions& options) {
  app.add_option("name,--name", options.name, "The token's name, which says who uses it, such as ci-asr")
      ->required();
  add_choice(app, "--scope", options.scope, "What the token allows: read, submit (the default) or admin");
  add_data_directory(app, options);
}

void add_token_confirm_flags(CLI::App& app, TokenOptions& options) {
  app.add_option("name", options.names,
                 "The tokens' names or ids. If the daemon has no tokens, confirm `owner` to let its own "
                 "account call without a token again")
      ->required();
  add_data_directory(app, options);
}

void add_token_revoke_flags(CLI::App& app, TokenOptions& options) {
  app.add_option("name,--name", options.name, "The token's name or id")->required();
  add_data_directory(app, options);
}

// The token alone goes to stdout, for a script to keep.
ExitStatus run_token_create(const TokenOptions& options) {
  BorrowedDaemon daemon(options, BorrowedDaemon::NewFolder::made);
  const bool is_the_first = daemon.client().list_tokens().tokens.empty();
  const AccessToken token =
      daemon.client().create_token({.name = options.name, .scope = options.scope.value_or(Scope::submit)});
  print_document(options, token, token.token.value() + '\n');
  print_notice(fmt::format(
      "That is the token {:?}, with the scope {}. It is not shown again. Clients take it as ANEPROF_TOKEN.",
      token.name, name_of(token.scope)));
  if (is_the_first) {
    print_notice(
        "Every client needs a token from now on. The daemon's own account stays an admin: its `aneprof`, "
        "given no URL, reads owner-token in the data folder.");
  }
  return ExitStatus::fine;
}

ExitStatus run_token_list(const TokenOptions& options) {
  const TokenList list = BorrowedDaemon(options).client().list_tokens();
  print_document(options, list, tokens_text(list.tokens));
  return ExitStatus::fine;
}

ExitStatus run_token_confirm(const TokenOptions& options) {
  BorrowedDaemon daemon(options);
  TokenList confirmed;
  std::string text;
  for (const std::string& name : options.names) {
    text += fmt::format("Confirmed {}.\n",
                        printable(confirmed.tokens.emplace_back(daemon.client().confirm_token(name)).name));
  }
  print_document(options, confirmed, text);
  return ExitStatus::fine;
}

ExitStatus run_token_revoke(const TokenOptions& options) {
  const AccessToken token = BorrowedDaemon(options).client().revoke_token(options.name);
  print_document(options, token, tokens_text({token}));
  return ExitStatus::fine;
}

}  // namespace

void add_token_command(CommandGroup& commands) {
  CommandGroup group = commands.add_group("token", "Manage who may call the daemon");
  group.add(
      "create",
      "Create a token and print it. It is shown only once. Once any token exists, every client needs one",
      run_token_create, add_token_create_flags);
  group.add("list", "List the tokens' names and scopes", run_token_list, add_data_directory);
  group.add("confirm", "Re-enable tokens after restoring a backup", run_token_confirm,
            add_token_confirm_flags);
  group.add("revoke", "Revoke a token, so that the daemon refuses it from now on", run_token_revoke,
            add_token_revoke_flags);
}

}  // namespace aneprof
