#pragma once

#include <memory>

#include "core/documents/machine.hpp"
#include "server/daemon/settings.hpp"
#include "server/fleet/lab.hpp"
#include "server/runtime/right_of_way.hpp"
#include "server/store/blobs/leases.hpp"

namespace aneprof {

// These open SQLite and the data folder or, in a fleet, PostgreSQL and the shared files.
std::unique_ptr<Database> open_database(const Settings& settings, const DataDirectory& directory);
std::unique_ptr<BlobStore> open_blobs(const Settings& settings, const DataDirectory& directory,
                                      Database& database, Leases& leases, RightOfWay& right_of_way);

std::unique_ptr<Lab> open_lab(const Settings& settings, const DataDirectory& directory, Database& database,
                              Machine machine);

// Implements --copy-to.
void copy_to_postgres(const Settings& settings);

}  // namespace aneprof
