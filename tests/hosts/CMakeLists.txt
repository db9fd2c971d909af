add_executable(unit-hostfile hostfile.c ${PROJECT_SOURCE_DIR}/src/cli/hostfile.c)
target_link_libraries(unit-hostfile unit_support)
add_test(NAME hosts.hostfile COMMAND unit-hostfile)
set_tests_properties(hosts.hostfile PROPERTIES LABELS "hosts;unit;asan")

add_shell_test(hosts.mpich "hosts;ranks" hosts/launchers.sh mpirun.mpich)
add_shell_test(hosts.once "hosts;ranks" hosts/launchers.sh mpirun once_)
add_shell_test(hosts.open_mpi_5 "hosts;ranks" hosts/launchers.sh OPEN_MPI_5)
add_shell_test(hosts.four "hosts;ranks" hosts/hosts.sh)
add_shell_test(hosts.suite "hosts;ranks" hosts/suite.sh pointers)
set_property(TEST hosts.suite APPEND PROPERTY ENVIRONMENT RANKS=)
if(YOKE_SANITIZE)
  add_shell_test(hosts.visits asan hosts/hosts.sh test_each_unfit_host_is_named_and_nothing_runs)
endif()

# It is built by cc and by yoke as it is run. Here it only meets the warnings and lint.
add_library(hosts_subject OBJECT subject.c)
target_compile_options(hosts_subject PRIVATE -fopenmp -O0)
