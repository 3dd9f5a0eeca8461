add_embedded_files(fallback_data FOLDER ${CMAKE_CURRENT_SOURCE_DIR} FILES *.json)
add_part(fallback
  SOURCES
    analysis.cpp causes.cpp cheapest_path.cpp cost_estimate.cpp knowledge.cpp measured_steps.cpp op_facts.cpp
    predicted_steps.cpp reasons.cpp support.cpp
  USES documents fallback_data model stats)
