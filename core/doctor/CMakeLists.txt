add_part(doctor SOURCES checks.cpp diagnose.cpp evidence.cpp questions.cpp USES documents report)
