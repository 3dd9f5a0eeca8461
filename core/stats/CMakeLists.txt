add_part(stats USES diff documents)
