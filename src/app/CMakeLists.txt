eofcast_layer(app study io report)
target_link_libraries(eofcast_app PRIVATE tomlplusplus::tomlplusplus $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(provenance.cpp PROPERTIES COMPILE_DEFINITIONS EOFCAST_VERSION="${PROJECT_VERSION}")
eofcast_compile_quickly(app)
