add_part(ane_engine USES documents fallback model objc_layer stats system)
