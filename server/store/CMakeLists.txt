add_part(store
  SOURCES
    blob_store.cpp connection.cpp data_directory.cpp database.cpp history_store.cpp idempotency.cpp
    job_events.cpp job_reader.cpp job_writer.cpp leases.cpp migrations.cpp model_store.cpp queue_order.cpp
    retention_store.cpp selection.cpp token_store.cpp
  USES documents stats system OpenSSL::Crypto ${SQLITE_LIBRARY})
target_include_directories(store SYSTEM PRIVATE ${SQLITE_HEADERS})
