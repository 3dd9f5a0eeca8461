#include "clients/cli/local/external_command.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>

#include <array>

#include "core/system/child_process.hpp"
#include "core/system/descriptor.hpp"

namespace aneprof {

CommandResult run_command(const std::vector<std::string>& words, Captured captured) {
  const Descriptor nothing = Descriptor::open("/dev/null", O_RDWR);
  Pipe pipe = Pipe::create();
  ChildProcess child(words.front(), {words.begin() + 1, words.end()},
                     {nothing.number(), pipe.writer.number(),
                      captured == Captured::both_streams ? pipe.writer.number() : nothing.number()});
  pipe.writer.close();
  std::string output;
  std::array<char, 4096> buffer{};
  for (std::string_view bytes; !(bytes = pipe.reader.read_some(buffer)).empty();) {
    output += bytes;
  }
  return {.succeeded = child.wait().exit_status == 0, .output = boost::algorithm::trim_copy(output)};
}

}  // namespace aneprof
