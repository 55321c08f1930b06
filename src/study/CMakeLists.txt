eofcast_layer(study transform learn verify evolve)
eofcast_vectorise(study)

target_link_libraries(eofcast_study PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(search/fingerprint.cpp PROPERTIES COMPILE_DEFINITIONS EOFCAST_VERSION="${PROJECT_VERSION}")
