#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/filter_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/export/csv.hpp"
#include "core/report/text/history_text.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

struct HistoryOptions : ClientOptions {
  QueryParameters filters;
  std::string format = "text";
};

void add_history_flags(CLI::App& app, HistoryOptions& options) {
  add_filter(app, options.filters, "metric",
             fmt::format("The metric to show: {}. By default predict_ms",
                         alternatives_text(names_of(every<Metric>()))));
  add_shared_filters(app, options.filters);
  add_filter(app, options.filters, "compute_units", "Only this compute-unit setting");
  add_filter(app, options.filters, "engine", "Only this engine");
  add_filter(app, options.filters, "machine", "Only this machine");
  add_filter(app, options.filters, "os_build", "Only this OS build");
  add_filter(app, options.filters, "max_points", "How many of the latest points to show for each series");
  app.add_option("--format", options.format, "The output format: text or csv")
      ->check(CLI::IsMember({"text", "csv"}))
      ->excludes("--json");
}

ExitStatus run_history(const HistoryOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  QueryParameters filters = options.filters;
  History history;
  for (bool has_more = true; has_more;) {
    History page = daemon.get_history(filters);
    std::ranges::move(page.series, std::back_inserter(history.series));
    filters["page_token"] = page.next_page_token;
    has_more = !page.next_page_token.empty();
  }
  const Metric metric = enum_named<Metric>(filters["metric"]).value_or(Metric::predict_ms);
  const std::string link =
      history.series.empty() ? "" : link_text(DashboardLinks(daemon).history(options.filters));
  const std::size_t most_rows = options.filters.contains("max_points") ? SIZE_MAX : usual_history_rows;
  print_document(options, history,
                 options.format == "csv" ? history_csv(history.series, metric)
                                         : history_text(history.series, most_rows) + link);
  return ExitStatus::fine;
}

}  // namespace

void add_history_command(CommandGroup& commands) {
  commands.add("history", "Show a metric over time", run_history, add_history_flags);
}

}  // namespace aneprof
