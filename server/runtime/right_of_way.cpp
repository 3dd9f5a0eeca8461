#include "server/runtime/right_of_way.hpp"

namespace aneprof {
namespace {

constexpr std::chrono::seconds longest_stretch(2);
// Hashing this many bytes takes a few milliseconds.
constexpr std::int64_t bytes_of_a_moment = std::int64_t{1} << 20;

}  // namespace

RightOfWay::Claim::Claim(RightOfWay& right_of_way) : right_of_way_(right_of_way) {
  const std::scoped_lock lock(right_of_way_.mutex_);
  ++right_of_way_.claims_;
}

RightOfWay::Claim::~Claim() {
  const std::scoped_lock lock(right_of_way_.mutex_);
  if (--right_of_way_.claims_ > 0) return;
  ++right_of_way_.loops_ended_;
  right_of_way_.wait_ends_.reset();
  right_of_way_.is_disturbed_ = false;
  right_of_way_.loop_ended_.notify_all();
}

bool RightOfWay::Claim::was_disturbed() const {
  const std::scoped_lock lock(right_of_way_.mutex_);
  return right_of_way_.is_disturbed_ || right_of_way_.has_long_occupation();
}

void RightOfWay::give_way() {
  shutdown_.throw_if_requested();
  std::unique_lock lock(mutex_);
  ++work_count_;
  if (claims_ == 0) return;
  if (!wait_ends_) wait_ends_ = Clock::now() + longest_stretch;
  const auto deadline = *wait_ends_;
  if (!loop_ended_.wait_until(lock, deadline,
                              [this, before = loops_ended_] { return loops_ended_ != before; }))
    is_disturbed_ = true;
}

void RightOfWay::give_way_after(std::int64_t bytes_done) {
  if (bytes_done > bytes_of_a_moment) give_way();
}

void RightOfWay::wait_for_the_loop() {
  std::unique_lock lock(mutex_);
  loop_ended_.wait(lock, [this] { return claims_ == 0; });
  shutdown_.throw_if_requested();
}

std::shared_ptr<void> RightOfWay::occupy() {
  give_way();
  const std::scoped_lock lock(mutex_);
  return {nullptr, [this, start = occupied_since_.insert(Clock::now())](void*) {
            const std::scoped_lock ending(mutex_);
            if (claims_ > 0 && has_long_occupation()) is_disturbed_ = true;
            occupied_since_.erase(start);
          }};
}

std::uint64_t RightOfWay::work_count() {
  const std::scoped_lock lock(mutex_);
  return work_count_;
}

bool RightOfWay::has_long_occupation() const {
  // Work this short overlaps no more than a loop's warm-up.
  constexpr std::chrono::milliseconds harmless(200);
  return !occupied_since_.empty() && Clock::now() - *occupied_since_.begin() > harmless;
}

}  // namespace aneprof
