add_part(stats
  SOURCES
    change_points.cpp comparison_gates.cpp drift.cpp job_comparison.cpp level_shifts.cpp ratio_estimate.cpp
    shares.cpp summary.cpp verdicts.cpp
  USES documents)
