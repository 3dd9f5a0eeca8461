#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "core/documents/lab/upkeep.hpp"
#include "server/runtime/right_of_way.hpp"
#include "server/store/blobs/blob_store.hpp"
#include "server/store/blobs/leases.hpp"
#include "server/store/retention_store.hpp"
#include "server/upkeep/recent_uploads.hpp"
#include "server/upkeep/retention.hpp"

namespace aneprof {

// Removes what retention no longer keeps: on a thread of its own, and when an admin asks.
class Janitor {
 public:
  struct Dependencies {
    const Retention& retention;
    Database& database;
    const BlobStore& blobs;
    Leases& leases;
    RightOfWay& right_of_way;
    // This is empty if the log goes to stderr.
    std::string log_file;
    std::filesystem::path backups;
  };

  explicit Janitor(Dependencies dependencies) : uses_(std::move(dependencies)), store_(uses_.database) {}
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

  void start();
  // Asks for an early clean-up, as when disk space is low, and returns without waiting for it.
  void hurry();
  CleanUpReport clean_up();

  // Also deletes the files that no other model uses. Throws if a job or a request needs the model.
  void delete_model(const Digest& id);
  void delete_job(const std::string& id) { store_.remove_job(id); }

  RecentUploads& uploads() { return uploads_; }
  // Removes each of `files` that this sender has just uploaded and that no model or job needs.
  void discard_uploads(const std::vector<ManifestFile>& files, const std::optional<std::string>& sender);

  // Nothing is removed while the lock is held.
  std::unique_lock<std::mutex> hold_off() { return std::unique_lock(sweeping_); }

 private:
  void serve();
  void remove_unwanted_uploads(CleanUpReport& report);
  void remove_models_and_files(const Retention& retention, Timestamp cutoff, CleanUpReport& report);
  void remove_details(const Retention& retention, Timestamp cutoff, CleanUpReport& report);
  void remove_old_logs_and_backups(Timestamp cutoff) const;

  Dependencies uses_;
  RetentionStore store_;
  RecentUploads uploads_;
  std::mutex sweeping_;

  std::mutex mutex_;
  std::condition_variable woken_;
  // This starts as true, so that a daemon that is restarted often still cleans up.
  bool is_hurried_ = true;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace aneprof
