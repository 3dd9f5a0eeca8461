add_part(import USES diff documents gates schema stats store system)
