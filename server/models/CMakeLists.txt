add_part(models USES bundle diff documents gates launch runtime store system LibArchive::LibArchive)
