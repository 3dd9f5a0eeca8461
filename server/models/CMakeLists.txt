add_part(models USES bundle documents launch runtime store system LibArchive::LibArchive)
