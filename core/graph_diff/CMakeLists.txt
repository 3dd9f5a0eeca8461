add_part(graph_diff USES diff documents fallback model model_formats stats system)
