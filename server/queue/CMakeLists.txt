add_part(queue
  SOURCES
    admission.cpp history_points.cpp inspector.cpp job_queue.cpp launcher.cpp machine_lock.cpp
    measurement_summary.cpp model_library.cpp profile_procedure.cpp watchers.cpp worker_output.cpp
  USES bundle documents stats store system spdlog::spdlog)
