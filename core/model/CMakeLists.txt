add_part(model USES bundle documents model_formats system)
