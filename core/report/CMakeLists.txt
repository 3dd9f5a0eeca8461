add_part(report
  SOURCES
    accuracy_text.cpp comparison_text.cpp
    coreml_cli_json.cpp diagnosis_text.cpp fallback_text.cpp history_text.cpp
    inputs_text.cpp job_list_text.cpp machine_text.cpp
    model_text.cpp operations_text.cpp quantities.cpp table.cpp text_report.cpp
  USES documents stats)
