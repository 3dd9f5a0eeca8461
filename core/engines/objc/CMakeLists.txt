add_part(objc_layer
  SOURCES block.cpp exceptions.cpp foundation.cpp frameworks.cpp frameworks_${PLATFORM}.cpp message.cpp method.cpp
  USES documents ${CMAKE_DL_LIBS})
