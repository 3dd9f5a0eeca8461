#include "server/launch/abandoned_loads.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>

#include "server/runtime/shared_file.hpp"

namespace aneprof {
namespace {

// The longest stuck load in public reports lasted 27 minutes.
constexpr std::chrono::minutes suspect_period(30);
// The file holds microseconds since 1970. A fixed width lets one write replace the value.
constexpr int digits = 20;

}  // namespace

std::optional<Timestamp> AbandonedLoads::latest() const {
  std::array<char, digits> buffer{};
  const std::string_view text = open_shared(file_, O_RDONLY).read_some(buffer);
  std::int64_t microseconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), microseconds);
  const std::int64_t now = Timestamp::now().microseconds();
  const bool is_recent =
      microseconds <= now && microseconds > now - std::chrono::microseconds(suspect_period).count();
  return is_recent ? std::optional(Timestamp(microseconds)) : std::nullopt;
}

void AbandonedLoads::set_latest(std::optional<Timestamp> time) const {
  open_shared(file_, O_RDWR)
      .write_all(fmt::format("{:0{}}", time.value_or(Timestamp()).microseconds(), digits));
}

}  // namespace aneprof
