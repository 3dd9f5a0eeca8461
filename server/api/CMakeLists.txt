add_subdirectory(rules)
add_part(api
  SOURCES
    access.cpp batches.cpp blobs.cpp call.cpp compare.cpp discovery.cpp fallback.cpp history.cpp job_events.cpp
    jobs.cpp models.cpp prefer.cpp responses.cpp results.cpp router.cpp target.cpp waiting.cpp
  USES bundle documents import queue report rules store system spdlog::spdlog)
