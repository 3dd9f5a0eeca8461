add_part(lowering USES documents model model_formats system)
