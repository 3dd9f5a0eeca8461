add_part(objc_layer USES documents ${CMAKE_DL_LIBS})
