# FOLDER/test_NAME.c is the test FOLDER_NAME; support/ is linked into each.
# bench/NAME.c is the program bench_NAME.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC medea_core PkgConfig::CMOCKA)
target_compile_definitions(test_support PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}"
                                                BUILD_ROOT="${PROJECT_BINARY_DIR}")

if(MEDEA_TESTS)
    file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
    list(FILTER tests EXCLUDE REGEX "^record/")
    foreach(file IN LISTS tests)
        string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" name ${file})
        add_executable(${name} ${file})
        target_link_libraries(${name} PRIVATE test_support)
        add_test(NAME ${name} COMMAND ${name})
        # Tests run side by side, where threads that spin would hold each other up.
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT OMP_WAIT_POLICY=passive)
    endforeach()
    if(MEDEA_RECORD)
        add_subdirectory(record)
    endif()
endif()

if(MEDEA_BENCH)
    file(GLOB programs CONFIGURE_DEPENDS bench/*.c)
    foreach(file IN LISTS programs)
        get_filename_component(name ${file} NAME_WE)
        add_executable(bench_${name} ${file})
        target_link_libraries(bench_${name} PRIVATE test_support)
    endforeach()
endif()
