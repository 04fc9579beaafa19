cmake_minimum_required(VERSION 3.18)
project(medea VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Characterize, diagnose, compare and predict parallel programs")

option(MEDEA_TESTS "Build the tests, which need cmocka" OFF)
option(MEDEA_BENCH "Build the benchmarks' helper programs" OFF)
option(MEDEA_RECORD "Build the recorder, as far as its libraries are found" ON)
option(MEDEA_MPI "Build medea-mpi, if MPI is found" ON)
option(MEDEA_STRICT "Treat warnings as errors" OFF)
option(MEDEA_SANITIZE "Build medea and its tests with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -Wundef -Wpointer-arith -Wwrite-strings)
# Members that an initializer leaves out are meant to be zero; gcc sees that, and clang does not.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-missing-field-initializers>)
if(MEDEA_STRICT)
    add_compile_options(-Werror)
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  expat gsl libarchive libzstd otf2 sqlite3 yajl zlib)
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
find_library(LIBCSV csv REQUIRED)

function(medea_folder_files variable)
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()

# Schemas, patterns, rules, styles and gnuplot templates become strings (base/embedded.h).
medea_folder_files(texts store/*.sql analysis/*.sql trace/*.pattern trace/*.rules
                   plots/*.css plots/*.js plots/*.gp)
add_custom_command(OUTPUT embedded_files.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${texts}"
            -DOUTPUT=embedded_files.c -P ${PROJECT_SOURCE_DIR}/.cmake/embed.cmake
    DEPENDS ${texts} .cmake/embed.cmake VERBATIM)

medea_folder_files(sources analysis/*.c base/*.c ingest/*.c plots/*.c stats/*.c store/*.c study/*.c
                   trace/*.c)
list(FILTER sources EXCLUDE REGEX "/trace/extension\\.c$")
add_library(medea_core STATIC ${sources} embedded_files.c)
set_target_properties(medea_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(medea_core PUBLIC . include)
target_compile_definitions(medea_core PUBLIC MEDEA_VERSION="${PROJECT_VERSION}")
# Fused multiply-adds would make the last digits depend on the processor.
target_compile_options(medea_core PUBLIC -ffp-contract=off)
target_link_libraries(medea_core PUBLIC PkgConfig::LIBRARIES ${LIBCSV} OpenMP::OpenMP_C m)
if(MEDEA_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_options(medea_core PUBLIC ${sanitizers})
    target_sources(medea_core PRIVATE tests/support/known_leaks.c)
    target_link_options(medea_core PUBLIC ${sanitizers} LINKER:-u,__lsan_default_suppressions)
endif()

medea_folder_files(sources cli/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/((main|library)\\.c$|manual/|mpi/)")
add_library(medea_cli STATIC ${sources})
target_link_libraries(medea_cli PUBLIC medea_core PkgConfig::LIBEDIT)
set_target_properties(medea_cli PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_executable(medea cli/main.c)
target_link_libraries(medea PRIVATE medea_cli)

# The linker takes what the public functions need.
add_library(medea_library SHARED cli/library.c)
target_link_libraries(medea_library PRIVATE medea_cli)
set_target_properties(medea_library PROPERTIES OUTPUT_NAME medea VERSION ${PROJECT_VERSION} SOVERSION 0)
install(TARGETS medea medea_library)

if(MEDEA_MPI)
    find_package(MPI QUIET COMPONENTS C)
endif()
if(MEDEA_MPI AND MPI_C_FOUND)
    add_executable(medea-mpi cli/mpi/main.c)
    target_link_libraries(medea-mpi PRIVATE medea_cli MPI::MPI_C)
    set_target_properties(medea-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS medea-mpi)
elseif(MEDEA_MPI)
    message(STATUS "medea-mpi is left out: no MPI was found")
endif()

# The store's virtual tables for other programs' SQLite, which it must not link a second copy of.
medea_folder_files(sources base/*.c store/*.c trace/extension.c trace/match/*.c trace/regions/*.c
                   trace/sql/*.c trace/walk/*.c)
add_library(medea_sqlite MODULE ${sources} embedded_files.c)
add_dependencies(medea_sqlite medea_core)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
target_include_directories(medea_sqlite PRIVATE . include ${LIBRARIES_INCLUDE_DIRS})
target_compile_definitions(medea_sqlite PRIVATE MEDEA_EXTENSION MEDEA_VERSION="${PROJECT_VERSION}")
target_compile_options(medea_sqlite PRIVATE -ffp-contract=off)
target_link_libraries(medea_sqlite PRIVATE PkgConfig::ZSTD OpenMP::OpenMP_C m)
target_link_options(medea_sqlite PRIVATE LINKER:-z,defs,-z,nodelete)
install(TARGETS medea_sqlite LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

if(MEDEA_TESTS)
    enable_testing()
endif()
if(MEDEA_RECORD)
    add_subdirectory(record)
endif()
add_custom_target(programs DEPENDS medea)
foreach(program medea-record medea-mpi)
    if(TARGET ${program})
        add_dependencies(programs ${program})
    endif()
endforeach()
if(MEDEA_TESTS OR MEDEA_BENCH)
    add_subdirectory(tests)
endif()
include(.cmake/install.cmake)
