add_part(measure USES bundle documents engine_interface engines fallback model objc_layer stats system)
