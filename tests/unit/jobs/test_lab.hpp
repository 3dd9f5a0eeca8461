#pragma once

#include "server/fleet/one_machine_lab.hpp"
#include "server/jobs/job_executor.hpp"
#include "server/jobs/job_kinds.hpp"
#include "server/store/blobs/local_blobs.hpp"
#include "server/store/jobs/job_reader.hpp"
#include "server/store/sqlite/sqlite_database.hpp"
#include "tests/unit/jobs/scripted_launcher.hpp"

namespace aneprof {

// A daemon's admission and procedures on a real store, with a scripted launcher and without HTTP or threads.
struct TestLab {
  // With `has_core_ml`, the machine has the coreml engine and a Neural Engine beside ONNX Runtime.
  explicit TestLab(bool has_core_ml = false);

  // Writes a model whose predictions take that long, and returns a reference to it by its path.
  ModelReference model(const std::string& text = "10", const std::string& file_name = "net.onnx") const;
  // The schema's defaults, that model, and the fields of a JSON object.
  static JobRequest request(const ModelReference& model, std::string_view fields = "{}");
  JobRequest request(std::string_view fields = "{}") const { return request(model(), fields); }
  JobRequest comparison(const std::string& base, const std::string& candidate,
                        std::string_view fields = "{}") const;

  NewJob admit_job(const JobRequest& request) const { return admit(request, admission); }
  // The code and the detail of the refusal, or else nothing.
  std::string refusal(const JobRequest& request) const;
  // Admits, queues and runs the job, and returns it as it is stored.
  Job run(const JobRequest& request);
  Batch run(const BatchRequest& request);

  TemporaryDirectory folder{std::filesystem::temp_directory_path()};
  DataDirectory directory{folder.path() / "data", ""};
  SqliteDatabase database{directory.database()};
  Limits limits{.max_cooldown_s = 0};
  ScriptedLauncher launcher;
  bool is_canceled = false;
  std::vector<Progress> progress;

  Shutdown shutdown;
  RightOfWay right_of_way{shutdown};
  Leases leases;
  LocalBlobs blobs{directory, leases, 0};
  ModelStore model_store{database, leases};
  Inspector inspector{launcher, right_of_way, 60, {}};
  ModelLibrary models{blobs, model_store, inspector, directory.scratch(), limits};
  TokenStore tokens{database};
  PathRoots roots{{}, tokens};
  ModelIntake intake{models, blobs, limits, roots, right_of_way, directory.scratch()};
  ModelResolver resolver{models, intake, blobs, inspector};
  FallbackAnalyser fallbacks{models, model_store, inspector, directory.scratch()};
  ModelDiffer differ{models, model_store, inspector, directory.scratch()};
  NeighbourFinder neighbours{database};
  RecordStore records{database};
  BaseFinders bases{records, models, {"main"}};
  OwnerStore owners{database};
  Workspace workspace{.models = models,
                      .blobs = blobs,
                      .scratch = directory.scratch(),
                      .engine_caches = directory.engine_caches()};
  AbandonedLoads abandoned_loads{folder.path() / "suspect"};
  JobRequest defaults = request(ModelReference{.path = "/"});

  OneMachineLab lab;
  EngineHosts engines;
  AdmissionContext admission;
  JobExecutor executor;
  JobWriter writer{database, 100};
  JobReader reader{database};

 private:
  void run_the_queue();
};

struct TestMac : TestLab {
  TestMac() : TestLab(true) {}

  JobRequest package(std::string_view fields = "{}") const {
    return request(model("10", "net.mlmodel"), fields);
  }
};

// All of their messages, as one text.
std::string text_of(const std::vector<Warning>& warnings);
// Each one's name and status, such as "predict_ms failed, base passed".
std::string text_of(const std::vector<Gate>& gates);

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace aneprof
