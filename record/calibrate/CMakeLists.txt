# The machine benchmarks. They are optimised alike in every build, so that hardware files compare.
#   medea-calibrate        starts one of the others, or measures the processor alone
#   medea-calibrate-mpi    for the MPI that CMake found
#   medea-calibrate-smpi   for SimGrid's smpirun
add_compile_options(-O2)
add_library(calibrate_processor STATIC processor.c)
target_link_libraries(record_support PRIVATE calibrate_processor)
link_libraries(calibrate_processor)
add_executable(medea-calibrate main.c)
set(launcher "")
set(programs medea-calibrate)
if(MPI_C_FOUND)
    add_executable(medea-calibrate-mpi network.c)
    target_link_libraries(medea-calibrate-mpi PRIVATE MPI::MPI_C)
    add_dependencies(medea-calibrate medea-calibrate-mpi)
    list(APPEND programs medea-calibrate-mpi)
    if(MPIEXEC_EXECUTABLE)
        set(launcher ${MPIEXEC_EXECUTABLE})
    endif()
endif()
target_compile_definitions(medea-calibrate PRIVATE MEDEA_MPIEXEC="${launcher}")
set_target_properties(${programs} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
install(TARGETS ${programs} DESTINATION ${destination})

find_program(MEDEA_SMPICC smpicc)
if(MEDEA_SMPICC)
    set(simulated ${CMAKE_CURRENT_BINARY_DIR}/../medea-calibrate-smpi)
    # smpirun has loaded SimGrid before it loads this, so neither it nor a package needs the library.
    add_custom_command(OUTPUT ${simulated}
        COMMAND ${MEDEA_SMPICC} -O2 -c ${CMAKE_CURRENT_SOURCE_DIR}/network.c -o simulated_network.o
        COMMAND ${MEDEA_SMPICC} -O2 -c ${CMAKE_CURRENT_SOURCE_DIR}/processor.c -o simulated_processor.o
        COMMAND ${CMAKE_C_COMPILER} -shared simulated_network.o simulated_processor.o -lm -o ${simulated}
        DEPENDS network.c processor.c measure.h VERBATIM)
    add_custom_target(calibrate_smpi ALL DEPENDS ${simulated})
    add_dependencies(medea-calibrate calibrate_smpi)
    install(PROGRAMS ${simulated} DESTINATION ${destination})
endif()
add_dependencies(medea-record medea-calibrate)
