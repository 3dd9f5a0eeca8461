add_part(store
  SOURCES
    blob_store.cpp connection.cpp data_directory.cpp database.cpp exclusive_use.cpp history_store.cpp
    idempotency.cpp job_events.cpp job_reader.cpp job_writer.cpp migrations.cpp model_store.cpp selection.cpp
  USES documents stats system ${SQLITE_LIBRARY})
target_include_directories(store SYSTEM PRIVATE ${SQLITE_HEADERS})
