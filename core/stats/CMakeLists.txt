add_part(stats SOURCES drift.cpp shares.cpp summary.cpp USES documents)
