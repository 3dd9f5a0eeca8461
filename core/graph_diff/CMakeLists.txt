add_part(graph_diff USES check diff documents fallback model model_formats stats system)
