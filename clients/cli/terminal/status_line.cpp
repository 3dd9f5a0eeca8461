#include "clients/cli/terminal/status_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "clients/cli/terminal/option_names.hpp"
#include "core/report/parts/table.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {
namespace {

constexpr int usual_columns = 80;

int terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : usual_columns;
}

}  // namespace

void show_status(std::string_view text) {
  static thread_local std::string shown;
  if (::isatty(STDERR_FILENO) == 0 || text == shown) return;
  shown = text;
  // The text is cut to the terminal's width, because a wrapped line could not be rewritten.
  fmt::print(stderr, "\r{:.{}}\x1b[K", printable(text), terminal_columns() - 1);
}

void print_notice(std::string_view text) {
  show_status("");
  fmt::print(stderr, "{}\n", with_one_name_per_option(text));
}

void print_text(std::string_view text) {
  print_result(with_one_name_per_option(text));
}

void print_result(std::string_view text) {
  show_status("");
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) throw_errno("Cannot write the result");
}

}  // namespace aneprof
