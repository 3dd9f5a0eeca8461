#include "core/system/uuid.hpp"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace aneprof {

std::string new_uuid() {
  // The generator is reused, since seeding it costs far more than drawing a UUID.
  thread_local boost::uuids::random_generator draw;
  return boost::uuids::to_string(draw());
}

}  // namespace aneprof
