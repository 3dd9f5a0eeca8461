
#include "core/documents/batch.hpp"
#include "core/documents/history/benchmark_owner.hpp"
#include "core/documents/history/history.hpp"
#include "core/documents/history/imported_result.hpp"
#include "core/documents/history/job_outcome.hpp"
#include "core/documents/history/project.hpp"
#include "core/documents/job.hpp"
#include "core/documents/lab/fleet.hpp"
#include "core/documents/lab/problem.hpp"
#include "core/documents/lab/queries.hpp"
#include "core/documents/lab/queue_status.hpp"
#include "core/documents/lab/service_status.hpp"
#include "core/documents/lab/token.hpp"
#include "core/documents/lab/upkeep.hpp"
#include "core/json/define_document.hpp"

namespace aneprof {

ANEPROF_DOCUMENT(AccessToken);
ANEPROF_DOCUMENT(BackupGenerations);
ANEPROF_DOCUMENT(BackupManifest);
ANEPROF_DOCUMENT(BackupSummary);
ANEPROF_DOCUMENT(Batch);
ANEPROF_DOCUMENT(BatchRequest);
ANEPROF_DOCUMENT(BenchmarkOwner);
ANEPROF_DOCUMENT(Blob);
ANEPROF_DOCUMENT(Change);
ANEPROF_DOCUMENT(ChangeList);
ANEPROF_DOCUMENT(ChangesQuery);
ANEPROF_DOCUMENT(CheckQuery);
ANEPROF_DOCUMENT(CleanUpReport);
ANEPROF_DOCUMENT(ModelCheck);
ANEPROF_DOCUMENT(ModelCheckList);
ANEPROF_DOCUMENT(CompareQuery);
ANEPROF_DOCUMENT(ComparisonReport);
ANEPROF_DOCUMENT(DeletedItems);
ANEPROF_DOCUMENT(Diagnosis);
ANEPROF_DOCUMENT(DiffQuery);
ANEPROF_DOCUMENT(EngineOptions);
ANEPROF_DOCUMENT(Failure);
ANEPROF_DOCUMENT(Fallback);
ANEPROF_DOCUMENT(FallbackList);
ANEPROF_DOCUMENT(FallbackQuery);
ANEPROF_DOCUMENT(Fix);
ANEPROF_DOCUMENT(Fleet);
ANEPROF_DOCUMENT(FleetMachine);
ANEPROF_DOCUMENT(Health);
ANEPROF_DOCUMENT(History);
ANEPROF_DOCUMENT(HistoryQuery);
ANEPROF_DOCUMENT(ImportQuery);
ANEPROF_DOCUMENT(ImportedResult);
ANEPROF_DOCUMENT(Job);
ANEPROF_DOCUMENT(JobEvent);
ANEPROF_DOCUMENT(JobList);
ANEPROF_DOCUMENT(JobListQuery);
ANEPROF_DOCUMENT(JobRequest);
ANEPROF_DOCUMENT(JobResult);
ANEPROF_DOCUMENT(JobViewQuery);
ANEPROF_DOCUMENT(KeptOutcome);
ANEPROF_DOCUMENT(LikeBlobQuery);
ANEPROF_DOCUMENT(Machine);
ANEPROF_DOCUMENT(MarkRequest);
ANEPROF_DOCUMENT(ModelDescription);
ANEPROF_DOCUMENT(ModelDiff);
ANEPROF_DOCUMENT(ModelList);
ANEPROF_DOCUMENT(ModelListQuery);
ANEPROF_DOCUMENT(ModelSubmission);
ANEPROF_DOCUMENT(ProjectList);
ANEPROF_DOCUMENT(ProjectQuery);
ANEPROF_DOCUMENT(ProjectSummary);
ANEPROF_DOCUMENT(SignedIn);
ANEPROF_DOCUMENT(Problem);
ANEPROF_DOCUMENT(Progress);
ANEPROF_DOCUMENT(QueueStatus);
ANEPROF_DOCUMENT(ReportQuery);
ANEPROF_DOCUMENT(Series);
ANEPROF_DOCUMENT(ServiceLog);
ANEPROF_DOCUMENT(ServiceStatus);
ANEPROF_DOCUMENT(SuiteManifest);
ANEPROF_DOCUMENT(TokenList);
ANEPROF_DOCUMENT(TokenRequest);
ANEPROF_DOCUMENT(ToolInfo);
ANEPROF_DOCUMENT(ToolList);
ANEPROF_DOCUMENT(ToolRecord);
ANEPROF_DOCUMENT(UploadQuery);
ANEPROF_DOCUMENT(std::map<std::string, Shape>);
ANEPROF_DOCUMENT(std::vector<OperationResult>);
ANEPROF_DOCUMENT(std::vector<Warning>);
ANEPROF_DOCUMENT(std::vector<double>);

}  // namespace aneprof
