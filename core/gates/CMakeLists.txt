add_part(gates USES diff documents stats)
