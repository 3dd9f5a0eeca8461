#include "server/store/blobs/leases.hpp"

#include <doctest/doctest.h>

#include <future>
#include <latch>

#include "core/system/sha256.hpp"

namespace aneprof {

TEST_CASE("a lookup that waits for the database holds up nothing, and keeps its item") {
  Leases leases;
  const Digest slow = digest_of_bytes("slow");
  const Digest other = digest_of_bytes("other");
  std::latch has_begun(1);
  std::latch may_end(1);
  std::future<bool> lookup = std::async(std::launch::async, [&] {
    return leases.renew_if(slow, [&] {
      has_begun.count_down();
      may_end.wait();
      return true;
    });
  });
  has_begun.wait();
  std::future<bool> rest = std::async(std::launch::async, [&] {
    const Timestamp later = Timestamp::now().plus_seconds(60);
    const std::shared_ptr<void> hold = leases.hold();
    return leases.renew_if(other, [] { return true; }) && leases.unless_renewed(other, later, [] {}) &&
           !leases.unless_renewed(slow, later, [] {});
  });
  CHECK(rest.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
  may_end.count_down();
  CHECK(rest.get());
  CHECK(lookup.get());
}

}  // namespace aneprof
