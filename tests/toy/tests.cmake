# adit-toy is adit with a third coin, which touches no file in src/. Its own list.c displaces the
# library's.
file(GLOB toy_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(adit-toy ${PROJECT_SOURCE_DIR}/src/cli/main.c ${PROJECT_SOURCE_DIR}/src/coins/list.c
                        ${toy_sources})
target_compile_definitions(adit-toy PRIVATE ADIT_EXTRA_COIN=toy_coin)
target_compile_options(adit-toy PRIVATE ${ADIT_WARNINGS})
target_link_libraries(adit-toy PRIVATE adit_app)
