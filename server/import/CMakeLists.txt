add_part(import USES documents schema stats store system)
