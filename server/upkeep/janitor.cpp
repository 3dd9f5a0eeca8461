#include "server/upkeep/janitor.hpp"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>

#include "core/system/files.hpp"

namespace aneprof {
namespace {

Timestamp days_ago(double days) {
  constexpr double seconds_in_a_day = 86'400;
  return Timestamp::now().plus_seconds(-days * seconds_in_a_day);
}

// Lists the stored models, and counts how many of them use each file.
class Inventory {
 public:
  Inventory(RetentionStore& store, const BlobStore& blobs, Leases& leases, Timestamp cutoff)
      : store_(store),
        blobs_(blobs),
        leases_(leases),
        cutoff_(cutoff),
        models_(store.models()),
        needed_(store.needed_by_the_queue()) {
    for (const auto& [id, model] : models_) {
      for (const Digest& file : model.files) {
        ++users_[file];
      }
    }
  }

  const std::map<Digest, ModelUse>& models() const { return models_; }
  bool is_part_of_a_model(const Digest& file) const { return users_.contains(file); }
  bool is_needed(const Digest& item) const { return needed_.contains(item); }
  void spare(std::set<Digest> models) { needed_.merge(models); }

  // Removing a model whose own file is leased, as during a backup's download, would free no space.
  bool has_own_file_in_use(const Digest& id) const {
    return std::ranges::any_of(models_.at(id).files, [&](const Digest& file) {
      return users_.at(file) == 1 && blobs_.was_renewed_since(file, cutoff_);
    });
  }

  // The rows are deleted first, so that a crash in between leaves only unreferenced files.
  bool remove_model(const Digest& id, CleanUpReport& report) {
    bool is_gone = false;
    if (!is_needed(id))
      leases_.unless_renewed(id, cutoff_, [&] { is_gone = store_.remove_model(id, models_.at(id).used_at); });
    if (!is_gone) return false;
    spdlog::info("The model {} was removed", id.text());
    ++report.models;
    for (const Digest& file : models_.at(id).files) {
      if (--users_[file] == 0) remove_file(file, report);
    }
    return true;
  }

  void remove_file(const Digest& file, CleanUpReport& report) const {
    const std::optional<std::int64_t> size = is_needed(file) ? std::nullopt : blobs_.remove(file, cutoff_);
    report.files += size ? 1 : 0;
    report.file_bytes += size.value_or(0);
  }

 private:
  RetentionStore& store_;
  const BlobStore& blobs_;
  Leases& leases_;
  Timestamp cutoff_;
  // The models are read before the queue, so that a job that arrives later shows in `models_` or `needed_`.
  std::map<Digest, ModelUse> models_;
  std::set<Digest> needed_;
  std::map<Digest, int> users_;
};

// Names a model, or a file that is in no model: an input, a saved output, an archive or an unused upload.
struct Removable {
  Digest id;
  bool is_model = false;
};

void remove_if_older(const std::filesystem::path& file, Timestamp time) {
  if (std::filesystem::exists(file) && last_change_of(file) < time) std::filesystem::remove(file);
}

}  // namespace

Janitor::~Janitor() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    woken_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

void Janitor::start() {
  if (const auto given = settings_of_the_lab(uses_.retention); !given.empty()) store_.note_settings(given);
  if (uses_.retention.clean_up_interval_s > 0) thread_ = std::thread([this] { serve(); });
}

void Janitor::hurry() {
  const std::scoped_lock lock(mutex_);
  is_hurried_ = true;
  woken_.notify_one();
}

void Janitor::serve() {
  const std::chrono::duration<double> interval(uses_.retention.clean_up_interval_s);
  while (true) {
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, interval, [this] { return is_hurried_ || is_stopping_; });
    if (is_stopping_) return;
    is_hurried_ = false;
    lock.unlock();
    try {
      clean_up();
    } catch (const std::exception& exception) {
      const Failure failure = to_failure(exception);
      if (!failure.is(ErrorCode::shutting_down)) spdlog::error("Clean-up failed: {:?}", failure.detail);
    }
  }
}

CleanUpReport Janitor::clean_up() {
  const std::scoped_lock lock(sweeping_);
  uses_.right_of_way.give_way();
  const Timestamp cutoff = uses_.leases.cutoff(uses_.retention.keep_unused_s);
  CleanUpReport report;
  remove_old_logs_and_backups(cutoff);
  remove_unwanted_uploads(report);
  uploads_.forget_before(cutoff);
  const Retention retention = with_settings_of_the_lab(uses_.retention, store_.settings());
  remove_models_and_files(retention, cutoff, report);
  remove_details(retention, cutoff, report);
  uses_.blobs.tidy();
  uses_.leases.forget_before(cutoff);
  if (report.models + report.files + report.job_details > 0) {
    spdlog::info("Clean-up removed models={} files={} file_bytes={} job_details={}", report.models,
                 report.files, report.file_bytes, report.job_details);
  }
  return report;
}

void Janitor::delete_model(const Digest& id) {
  const std::scoped_lock lock(sweeping_);
  Inventory inventory(store_, uses_.blobs, uses_.leases, uses_.leases.cutoff(0));
  if (!inventory.models().contains(id)) throw Error(ErrorCode::not_found, "There is no model {}.", id.text());
  CleanUpReport report;
  if (inventory.remove_model(id, report)) return;
  throw Error(ErrorCode::conflict, "{} {}", id.text(),
              inventory.is_needed(id) ? "is the model of a job that has not ended. Cancel that job first."
                                      : "may be in use by a request that is under way. Try again shortly.");
}

void Janitor::discard_uploads(const std::vector<ManifestFile>& files,
                              const std::optional<std::string>& sender) {
  if (!uploads_.mark_unwanted(files, sender)) return;
  // This does not wait for a clean-up or backup, which may take long. The next clean-up removes the files.
  const std::unique_lock lock(sweeping_, std::try_to_lock);
  CleanUpReport unreported;
  if (lock) remove_unwanted_uploads(unreported);
}

void Janitor::remove_unwanted_uploads(CleanUpReport& report) {
  const Timestamp cutoff = uses_.leases.cutoff(0);
  // A request that began before a file was marked unwanted may be about to use it, so that file stays.
  const std::map<Digest, Timestamp> unwanted = uploads_.take_unwanted_before(cutoff);
  if (unwanted.empty()) return;
  const std::set<Digest> needed = store_.needed_by_the_queue();
  for (const auto& [file, given_up_at] : unwanted) {
    if (needed.contains(file) || store_.is_part_of_a_model(file)) continue;
    const std::optional<std::int64_t> size = uses_.blobs.remove(file, given_up_at);
    report.files += size ? 1 : 0;
    report.file_bytes += size.value_or(0);
  }
}

void Janitor::remove_models_and_files(const Retention& retention, Timestamp cutoff, CleanUpReport& report) {
  Inventory inventory(store_, uses_.blobs, uses_.leases, cutoff);
  // The records are read after the queue, so that a job that ends meanwhile shows in one of the two.
  inventory.spare(store_.recent_records(retention.main_branches, retention.keep_main_commits));
  for (const auto& [id, model] : inventory.models()) {
    if (model.base_at > days_ago(retention.keep_bases_days)) inventory.spare({id});
  }

  std::multimap<Timestamp, Removable> by_last_use;
  for (const auto& [id, model] : inventory.models()) {
    by_last_use.emplace(model.used_at, Removable{.id = id, .is_model = true});
  }
  std::int64_t stored_bytes = 0;
  for (const auto& [blob, stored_at] : uses_.blobs.list()) {
    stored_bytes += blob.size_bytes;
    if (!inventory.is_part_of_a_model(blob.digest))
      by_last_use.emplace(stored_at, Removable{.id = blob.digest});
  }

  for (const auto& [used_at, item] : by_last_use) {
    const bool lacks_room =
        stored_bytes - report.file_bytes > retention.keep_models_bytes || uses_.blobs.crowds_the_disk();
    if (used_at >= cutoff || (!lacks_room && used_at >= days_ago(retention.keep_models_days))) break;
    uses_.right_of_way.give_way();
    if (!item.is_model) {
      inventory.remove_file(item.id, report);
    } else if (!inventory.has_own_file_in_use(item.id)) {
      inventory.remove_model(item.id, report);
    }
  }
}

void Janitor::remove_details(const Retention& retention, Timestamp cutoff, CleanUpReport& report) {
  const auto remove_up_to = [&](std::int64_t bytes, Timestamp ended_before) {
    for (bool has_more = true; has_more && bytes > 0;) {
      uses_.right_of_way.give_way();
      const std::vector<std::int64_t> sizes = store_.remove_some_details(ended_before, bytes);
      has_more = !sizes.empty();
      report.job_details += std::ssize(sizes);
      bytes -= std::reduce(sizes.begin(), sizes.end());
    }
  };
  remove_up_to(INT64_MAX, std::min(cutoff, days_ago(retention.keep_details_days)));
  remove_up_to(store_.detail_bytes() - retention.keep_details_bytes, cutoff);
}

void Janitor::remove_old_logs_and_backups(Timestamp cutoff) const {
  for (int age = 1; age <= older_log_files && !uses_.log_file.empty(); ++age) {
    remove_if_older(spdlog::sinks::rotating_file_sink_mt::calc_filename(uses_.log_file, age),
                    days_ago(uses_.retention.keep_logs_days));
  }
  if (!std::filesystem::exists(uses_.backups)) return;
  for (const auto& copy : std::filesystem::directory_iterator(uses_.backups)) {
    remove_if_older(copy.path(), cutoff);
  }
}

}  // namespace aneprof
