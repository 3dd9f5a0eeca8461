add_part(measure USES bundle check diff documents engine_interface engines fallback graph_diff model objc_layer stats system)
