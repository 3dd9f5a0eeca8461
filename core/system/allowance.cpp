#include "core/system/allowance.hpp"

#include <utility>

namespace aneprof {
namespace {

std::int64_t& bytes_left_to_this_thread() {
  thread_local std::int64_t bytes = INT64_MAX;
  return bytes;
}

}  // namespace

Allowance::Allowance(std::int64_t bytes) : outer_(std::exchange(bytes_left_to_this_thread(), bytes)) {}

Allowance::~Allowance() {
  bytes_left_to_this_thread() = outer_;
}

std::int64_t Allowance::left() {
  return bytes_left_to_this_thread();
}

void Allowance::spend(std::int64_t bytes) {
  if (bytes > left()) throw OverAllowance();
  bytes_left_to_this_thread() -= bytes;
}

}  // namespace aneprof
