add_part(report USES diff documents gates stats)
