add_part(report
  SOURCES
    accuracy_text.cpp admin_text.cpp batch_markdown.cpp batch_text.cpp breakdown_text.cpp chip_table.cpp
    comparison_text.cpp coreml_cli_json.cpp csv.cpp diagnosis_text.cpp exported_rows.cpp fallback_text.cpp
    findings.cpp gate_text.cpp history_text.cpp inputs_text.cpp job_list_text.cpp junit_xml.cpp
    machine_text.cpp markdown.cpp model_text.cpp operations_text.cpp peer_json.cpp quantities.cpp
    quickest_setting.cpp report_formats.cpp reproducing_command.cpp table.cpp text_report.cpp
  USES documents stats)
