#include "core/report/text/history_text.hpp"

#include <boost/pfr.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>
#include <span>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

using enum Align;

// An option with no wording of its own is shown as NAME=VALUE.
std::vector<std::string> option_phrases(const EngineOptions& options) {
  static const std::map<std::string, std::string> wordings = {
      {"reshape_frequency", "{} reshapes"},
      {"specialization_strategy", "{}"},
      {"low_precision_gpu_accumulation", "low-precision GPU accumulation"},
      {"realtime", "real-time"},
      {"dynamic_weights", "dynamic {}"},
      {"transpose", "transposed {}"},
      {"driver", "{}"},
      {"target_cpu", "for {}"}};
  std::vector<std::string> phrases;
  const std::map<std::string, std::vector<std::string>> texts = texts_of(options);
  for (const std::string_view field : boost::pfr::names_as_array<EngineOptions>()) {
    const std::string name(field);
    if (!texts.contains(name)) continue;
    const std::string wording = wordings.contains(name) ? wordings.at(name) : name + "={}";
    phrases.push_back(name == "threads"
                          ? count_text(options.threads.value(), "thread", "threads")
                          : fmt::format(fmt::runtime(wording), fmt::join(texts.at(name), " and ")));
  }
  return phrases;
}

std::string title(const Series& series) {
  std::vector<std::string> key = {
      series.engine + (series.engine == coreml_engine_name ? "" : " (not Core ML)"),
      name_of(series.compute_units), "machine " + series.machine};
  if (series.branch) key.push_back("branch " + *series.branch);
  if (series.function) key.push_back("function " + *series.function);
  std::ranges::move(option_phrases(series.engine_options), std::back_inserter(key));
  for (const auto& [name, shape] : series.shapes) {
    key.push_back(fmt::format("{} {}", name, shape));
  }
  return fmt::format("{} / {}: {}\n", printable(series.project), printable(series.benchmark),
                     fmt::join(std::views::transform(key, printable), ", "));
}

// Draws a column for each point, or for each group of points in a long series, with a mark under each change.
std::string chart_text(const Series& series) {
  constexpr std::size_t most_columns = 72;
  constexpr auto bars = std::to_array({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  const std::size_t group = (series.points.size() + most_columns - 1) / most_columns;
  std::vector<double> heights;
  std::string marks;
  for (std::size_t first = 0; first < series.points.size(); first += group) {
    const auto points =
        std::span(series.points).subspan(first, std::min(group, series.points.size() - first));
    std::vector<double> values;
    std::ranges::transform(points, std::back_inserter(values), &HistoryPoint::value);
    heights.push_back(median(values));
    marks += std::ranges::any_of(series.change_points,
                                 [&](const ChangePoint& change) {
                                   return !change.drift &&
                                          std::ranges::count(points, change.job, &HistoryPoint::job) > 0;
                                 })
                 ? '^'
                 : ' ';
  }
  const auto [lowest, highest] = std::ranges::minmax(heights);
  std::string line;
  for (const double height : heights) {
    line += bars.at(highest > lowest ? std::lround((height - lowest) / (highest - lowest) * (bars.size() - 1))
                                     : 0);
  }
  marks.erase(marks.find_last_not_of(' ') + 1);
  return fmt::format("  {}  {} to {}\n{}", line, value_text(series.metric, lowest),
                     value_text(series.metric, highest), marks.empty() ? "" : "  " + marks + '\n');
}

std::string change_line(Metric metric, const ChangePoint& change) {
  std::vector<std::string> parts = {fmt::format("{} went from {} to {}", name_of(metric),
                                                value_text(metric, change.before),
                                                value_text(metric, change.after))};
  if (change.percent) parts.back() += fmt::format(" ({:+.1f}%)", *change.percent);
  parts.push_back(change.changed_with.empty()
                      ? "with no known change of model or system"
                      : fmt::format("with a new {}", fmt::join(change.changed_with, " and ")));
  if (change.mark != ChangeMark::none) parts.push_back("marked " + name_of(change.mark));
  const std::string before = change.previous_commit
                                 ? fmt::format("The last measured before it is {}. ",
                                               printable(commit_text(*change.previous_commit)))
                                 : "";
  const auto place_of = [](const std::optional<std::string>& commit, Timestamp time) {
    return commit ? printable(commit_text(*commit)) : time_text(time);
  };
  const std::string when = change.drift
                               ? fmt::format("In a slow drift over {}, from {} to {}",
                                             count_text(change.drift->commits, "commit", "commits"),
                                             place_of(change.commit, change.time),
                                             place_of(change.drift->last_commit, change.drift->last_time))
                               : "At " + place_of(change.commit, change.time);
  const std::string why =
      change.diff && change.diff->summary ? fmt::format("    {}\n", printable(*change.diff->summary)) : "";
  return fmt::format("  {}, {}.\n{}    {}Change {}\n", when, fmt::join(parts, ", "), why, before,
                     printable(change.id));
}

std::string series_text(const Series& series, std::size_t most_rows) {
  const std::size_t left_out = series.points.size() - std::min(series.points.size(), most_rows);
  std::string text = title(series) + (series.points.size() > 2 ? chart_text(series) : "");
  for (const ChangePoint& change : series.change_points) {
    text += change_line(series.metric, change);
  }

  Table table({left, left, right, right, left});
  table.add({"Time", "Commit", name_of(series.metric), "Change", "Job"});
  const HistoryPoint* previous = left_out > 0 ? &series.points[left_out - 1] : nullptr;
  for (const HistoryPoint& point : std::span(series.points).subspan(left_out)) {
    const std::string change = previous != nullptr && previous->value > 0
                                   ? fmt::format("{:+.1f}%", ((point.value / previous->value) - 1) * 100)
                                   : "";
    const bool has_new_model = previous != nullptr && previous->model != point.model;
    table.add({time_text(point.time), commit_text(point.commit.value_or("-")),
               value_text(series.metric, point.value), change,
               point.job + (has_new_model ? " (new model)" : "") + (point.suspect ? " (suspect)" : "")});
    previous = &point;
  }
  return text + table.text("  ") +
         (left_out > 0
              ? fmt::format("  --json also has the {}.\n", count_text(static_cast<std::int64_t>(left_out),
                                                                      "earlier point", "earlier points"))
              : "");
}

}  // namespace

std::string changes_text(const std::vector<Change>& changes) {
  std::string text;
  for (const Change& change : changes) {
    text += title(change.series) + change_line(change.series.metric, change.change_point);
  }
  return text.empty() ? "No change point matches. A new level must last for three commits, and stand out "
                        "from the noise.\n"
                      : text;
}

std::string history_text(const std::vector<Series>& history, std::size_t most_rows) {
  if (history.empty()) return "No history matches.\n";
  std::vector<std::string> sections;
  std::ranges::transform(history, std::back_inserter(sections),
                         [&](const Series& series) { return series_text(series, most_rows); });
  return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace aneprof
