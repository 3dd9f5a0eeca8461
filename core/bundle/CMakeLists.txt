add_part(bundle SOURCES bundle.cpp lfs_pointer.cpp local_scan.cpp model_id.cpp USES documents system)
