add_part(report
  SOURCES history_text.cpp job_list_text.cpp model_text.cpp quantities.cpp table.cpp text_report.cpp
  USES documents)
