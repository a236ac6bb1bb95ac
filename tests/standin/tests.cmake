# Libraries that stand in for a card's drivers. They take their cues from files in $STANDIN_FOLDER.
add_library(standin_nvml MODULE ${CMAKE_CURRENT_LIST_DIR}/nvml.c
  ${CMAKE_CURRENT_LIST_DIR}/nvml_controls.c)
add_library(standin_old_nvml MODULE ${CMAKE_CURRENT_LIST_DIR}/nvml.c)
add_library(standin_opencl_layer MODULE ${CMAKE_CURRENT_LIST_DIR}/opencl_layer.c)
target_compile_definitions(standin_old_nvml PRIVATE OLD_DRIVER)
set_target_properties(standin_nvml standin_old_nvml standin_opencl_layer PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/standin")
set_target_properties(standin_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

# For LD_PRELOAD. It is built without sanitizers, since it is loaded before their run-time library.
add_library(standin_sysfs MODULE ${CMAKE_CURRENT_LIST_DIR}/sysfs.c)
target_link_libraries(standin_sysfs PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(standin_sysfs PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS ""
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/standin")

add_dependencies(test_sensors standin_nvml standin_old_nvml)
target_compile_definitions(test_sensors PRIVATE
  NVML="$<TARGET_FILE:standin_nvml>" OLD_NVML="$<TARGET_FILE:standin_old_nvml>")
