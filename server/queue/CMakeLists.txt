add_part(queue
  SOURCES
    abandoned_loads.cpp accuracy_check.cpp admission.cpp archive_reader.cpp backups.cpp base_comparison.cpp
    base_finder.cpp batch_admission.cpp benchmark_names.cpp cache_watch.cpp candidates.cpp
    compare_procedure.cpp coreml_staging.cpp coreml_storage.cpp departed_benchmarks.cpp doctor_procedure.cpp
    engine_choice.cpp fallback_analyser.cpp fallback_procedure.cpp heartbeat.cpp inspector.cpp janitor.cpp
    job_launches.cpp job_queue.cpp job_runner.cpp launcher.cpp machine_lock.cpp measurement_doubts.cpp
    measurement_summary.cpp metrics.cpp model_intake.cpp model_library.cpp output_agreement.cpp
    pair_timing.cpp path_roots.cpp profile_procedure.cpp queue_news.cpp recent_uploads.cpp right_of_way.cpp
    shared_file.cpp staged_files.cpp subject.cpp unused_fields.cpp watchers.cpp worker_output.cpp
  USES bundle doctor documents report stats store system LibArchive::LibArchive spdlog::spdlog)
