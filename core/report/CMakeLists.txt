add_part(report USES documents stats)
