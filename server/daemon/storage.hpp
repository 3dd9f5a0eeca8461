#pragma once

#include <memory>

#include "core/documents/machine.hpp"
#include "server/daemon/settings.hpp"
#include "server/fleet/lab.hpp"
#include "server/runtime/right_of_way.hpp"
#include "server/store/blobs/leases.hpp"

namespace aneprof {

// SQLite and the data folder, or a fleet's PostgreSQL and its files.
std::unique_ptr<Database> open_database(const Settings& settings, const DataDirectory& directory);
std::unique_ptr<BlobStore> open_blobs(const Settings& settings, const DataDirectory& directory,
                                      Database& database, Leases& leases, RightOfWay& right_of_way);

std::unique_ptr<Lab> open_lab(const Settings& settings, const DataDirectory& directory, Database& database,
                              Machine machine);

// For --copy-to.
void copy_to_postgres(const Settings& settings);

}  // namespace aneprof
