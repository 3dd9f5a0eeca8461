add_part(stats SOURCES drift.cpp summary.cpp USES documents)
