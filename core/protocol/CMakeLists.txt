add_part(protocol USES documents json)
