add_part(import
  SOURCES
    coreml_cli_rows.cpp csv_numbers.cpp csv_records.cpp csv_rows.cpp google_benchmark_rows.cpp import_reader.cpp
    imported_job.cpp
  USES documents schema stats store system)
