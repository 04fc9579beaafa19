# What is installed beside the programs, and the Debian package of it all.
set(manual ${PROJECT_BINARY_DIR}/medea.1 ${PROJECT_BINARY_DIR}/medea.bash ${PROJECT_BINARY_DIR}/_medea)
medea_folder_files(sources cli/manual/*.c)
add_executable(write-manual ${sources})
target_link_libraries(write-manual PRIVATE medea_cli)
add_custom_command(OUTPUT ${manual} COMMAND write-manual DEPENDS write-manual)
add_custom_target(manual ALL DEPENDS ${manual})
# All that `cmake --install` needs, without the tests.
add_custom_target(product)
add_dependencies(product programs manual medea_library medea_sqlite)
install(FILES ${PROJECT_BINARY_DIR}/medea.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/medea.bash RENAME medea
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_BINARY_DIR}/_medea DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

# Relative to its own place, so that it holds under any prefix.
file(RELATIVE_PATH includes_from_here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT medea.pc @ONLY CONTENT [[
Name: medea
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@includes_from_here@
Libs: -L${pcfiledir}/.. -lmedea
]])
install(FILES ${PROJECT_BINARY_DIR}/medea.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/medea TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The medea developers")
set(CPACK_PACKAGE_DESCRIPTION "Reads traces, profiles, job logs and time series into one SQLite file, and reports on them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libsimgrid-dev")
include(CPack)
