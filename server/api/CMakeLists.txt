add_subdirectory(rules)
add_part(api
  SOURCES
    access.cpp blobs.cpp call.cpp compare.cpp discovery.cpp fallback.cpp history.cpp job_events.cpp jobs.cpp models.cpp prefer.cpp responses.cpp
    router.cpp target.cpp
  USES bundle documents queue report rules store system spdlog::spdlog)
