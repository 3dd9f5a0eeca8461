add_part(models USES bundle diff documents launch runtime store system LibArchive::LibArchive)
