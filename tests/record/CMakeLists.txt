# These tests record programs whose behaviour is known by construction, and read the traces with
# OTF2's own Python reader. Each is left out if its compiler or MPI is missing.
find_program(MEDEA_SYSTEM_PYTHON python3 HINTS /usr/bin)
find_program(MEDEA_CLANG clang)
if(NOT TARGET medea-record OR NOT MEDEA_SYSTEM_PYTHON)
    return()
endif()
set(annotations ${PROJECT_SOURCE_DIR}/record/include)
set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
find_package(Threads REQUIRED)
add_custom_target(record_tests ALL DEPENDS medea)

# The test's programs end in -VARIANT. The sanitizers see only medea-record, which the tests marked
# SANITIZE cover.
function(record_test file variant)
    if(NOT MEDEA_SANITIZE OR SANITIZE IN_LIST ARGN)
        add_test(NAME record_${file}_${variant}
                 COMMAND ${MEDEA_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${file}.py)
        set_tests_properties(record_${file}_${variant} PROPERTIES TIMEOUT 300
                             ENVIRONMENT "MEDEA_BUILD=${PROJECT_BINARY_DIR};VARIANT=${variant}")
    endif()
endfunction()

function(record_c_program name source)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE ${annotations})
    target_compile_options(${name} PRIVATE -g -O0)
    target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
    add_dependencies(record_tests ${name})
endfunction()

function(record_other_program name source compiler)
    add_custom_command(OUTPUT ${name} DEPENDS ${programs}/${source} VERBATIM
                       COMMAND ${compiler} -g -I${annotations} ${ARGN} -o ${name} ${programs}/${source})
    add_custom_target(record_${name} DEPENDS ${name})
    add_dependencies(record_tests record_${name})
endfunction()

record_c_program(functions-cc programs/functions.c)
target_compile_options(functions-cc PRIVATE -finstrument-functions)
record_test(functions cc SANITIZE)
record_test(harm cc SANITIZE)

if(MEDEA_OMPT_INCLUDE AND MEDEA_LIBOMP)
    record_c_program(openmp-${CMAKE_C_COMPILER_ID} programs/openmp.c OpenMP::OpenMP_C)
    record_c_program(offload-${CMAKE_C_COMPILER_ID} programs/offload.c OpenMP::OpenMP_C)
    record_test(openmp ${CMAKE_C_COMPILER_ID} SANITIZE)
    record_c_program(steps-cc programs/steps.c OpenMP::OpenMP_C)
    target_compile_options(steps-cc PRIVATE -finstrument-functions)
    record_test(profile cc SANITIZE)
    if(MEDEA_CLANG AND NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
        record_other_program(openmp-Clang openmp.c ${MEDEA_CLANG} -fopenmp)
        record_test(openmp Clang)
    endif()
endif()

add_library(other_host MODULE programs/other_host.c)
target_link_libraries(other_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(record_tests other_host)

# Debian's names, under which both kinds of MPI can be installed at once.
foreach(kind openmpi mpich)
    find_program(MEDEA_MPICXX_${kind} mpicxx.${kind})
    find_program(MEDEA_MPIFORT_${kind} mpifort.${kind})
    find_program(MEDEA_GFORTRAN gfortran)
    if(NOT RECORD_${kind}_FOUND OR NOT MEDEA_MPICXX_${kind} OR NOT MEDEA_GFORTRAN)
        continue()
    endif()
    add_library(tested_${kind} INTERFACE)
    target_include_directories(tested_${kind} SYSTEM INTERFACE ${RECORD_${kind}_INCLUDE_DIRS})
    target_link_libraries(tested_${kind} INTERFACE ${RECORD_${kind}_LDFLAGS})
    # gcc takes MPICH's MPI_STATUSES_IGNORE for an array of no elements.
    target_compile_options(tested_${kind} INTERFACE $<$<STREQUAL:${kind},mpich>:-w>)
    foreach(name messages collectives ring)
        record_c_program(${name}-${kind} programs/${name}.c tested_${kind})
    endforeach()
    record_test(mpi ${kind} SANITIZE)
    if(NOT MEDEA_SANITIZE)
        record_other_program(templates-${kind} templates.cpp ${MEDEA_MPICXX_${kind}}
                             -finstrument-functions -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
        record_other_program(fortran-${kind} bindings.F90 ${MEDEA_MPIFORT_${kind}})
        record_other_program(fortran08-${kind} bindings.F90 ${MEDEA_MPIFORT_${kind}} -DMODERN)
        record_test(languages ${kind})
        record_test(jobs ${kind})
        if(kind STREQUAL openmpi)
            record_test(profile_mpi ${kind})
        endif()
        if(MEDEA_OMPT_INCLUDE AND MEDEA_LIBOMP)
            record_c_program(heat-${kind} ${PROJECT_SOURCE_DIR}/datasets/heat-hybrid/heat.c
                             tested_${kind} OpenMP::OpenMP_C)
            record_test(hybrid ${kind})
        endif()
    endif()
endforeach()

if(MEDEA_BENCH AND TARGET tested_openmpi)
    record_c_program(overhead programs/overhead.c tested_openmpi)
    target_compile_options(overhead PRIVATE -finstrument-functions)
endif()
