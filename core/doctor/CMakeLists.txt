add_part(doctor USES documents report)
