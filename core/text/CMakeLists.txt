add_part(text)
