find_library(CMOCKA cmocka)
if(NOT CMOCKA OR NOT TARGET yoke-compiler)
  left_out("the tests" "cmocka and the compiler")
  return()
endif()
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

foreach(part unit softgpu)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

if(YOKE_SANITIZE)
  set(SANITIZE "-fsanitize=${YOKE_SANITIZE} -fno-sanitize-recover=all")
endif()
file(CONFIGURE OUTPUT settings.sh CONTENT "HOST_CC='@CMAKE_C_COMPILER@' SANITIZE='@SANITIZE@'\n")

add_custom_target(for_shell_tests DEPENDS product)
if(TARGET softgpu)
  add_dependencies(for_shell_tests softgpu)
endif()

# The labels asan and tsan pick what also runs under those sanitizers.
function(add_shell_test name label script)
  add_test(NAME ${name} COMMAND bash ${PROJECT_SOURCE_DIR}/tests/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${label}" ENVIRONMENT BUILD=${PROJECT_BINARY_DIR}
                                          SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

add_executable(generate random/main.c random/expression.c random/statement.c random/loop.c
                        random/steps.c)
target_link_libraries(generate base m)
foreach(seed RANGE 1 24)
  add_shell_test(random.${seed} random random/compare.sh ${seed})
  set_tests_properties(random.${seed} PROPERTIES FAIL_REGULAR_EXPRESSION "ran no kernel")
endforeach()
set_property(TEST random.3 random.4 APPEND PROPERTY LABELS asan)

if(NOT YOKE_SANITIZE)
  add_shell_test(random.planted "random;ranks" random/planted.sh)
endif()

# The runtime for AArch64, so that NEON kernels run under qemu-user.
find_program(AARCH64_CC aarch64-linux-gnu-gcc)
if(AARCH64_CC AND NOT YOKE_SANITIZE)
  include(ExternalProject)
  ExternalProject_Add(aarch64
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${PROJECT_BINARY_DIR}/aarch64
    CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=${AARCH64_CC} -DYOKE_RUNTIME_ONLY=ON
               -DYOKE_WERROR=${YOKE_WERROR}
    BUILD_ALWAYS ON INSTALL_COMMAND "" LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
endif()

file(GLOB PROGRAMS CONFIGURE_DEPENDS programs/*.c)
foreach(source ${PROGRAMS})
  get_filename_component(name ${source} NAME_WE)
  foreach(setup cpu clang neon opencl cuda ranks)
    add_shell_test(programs.${name}.${setup} ${setup} programs/check.sh ${name} ${setup})
  endforeach()
  endforeach()
foreach(name arrays calls corners memory pointers reductions scattered teams)
  set_property(TEST programs.${name}.ranks APPEND PROPERTY LABELS asan)
endforeach()
set_property(TEST programs.teams.ranks programs.large.cuda APPEND PROPERTY LABELS tsan)
set_property(TEST programs.memory.cuda programs.large.cuda APPEND PROPERTY LABELS asan)

add_shell_test(resident.ranks ranks resident/resident.sh ranks)
add_shell_test(resident.cuda cuda resident/resident.sh cuda)
if(YOKE_SANITIZE)
  add_shell_test(resident.hosts asan resident/resident.sh ranks test_the_host_sees_current_data)
  add_shell_test(resident.threads tsan resident/resident.sh cuda test_a_sparse_matrix_goes_once)
endif()

add_shell_test(system.commands "cpu;asan" system/commands.sh)
add_shell_test(system.balance "ranks;asan;tsan" system/balance.sh)
add_shell_test(system.exact "cpu;asan" system/exact.sh)
add_shell_test(system.fatal cpu system/fatal.sh)
add_shell_test(system.life "cpu;asan;tsan" system/life.sh 1 cpu)
add_shell_test(system.life.ranks ranks system/life.sh 3 cpu)
add_shell_test(system.life.cuda "cuda;asan;tsan" system/life.sh 1 cpu,cuda)
add_shell_test(system.cuda "cuda;asan;tsan" system/cuda.sh)
add_shell_test(system.settings "cpu;asan" system/settings.sh test_)
add_shell_test(system.settings.opencl "opencl;asan" system/settings.sh opencl_)
add_shell_test(system.settings.ranks "ranks;asan;tsan" system/settings.sh ranks_)
add_shell_test(system.pack cuda system/pack.sh)
set_tests_properties(system.pack PROPERTIES COST 1000) # the longest goes first
add_shell_test(system.driver cpu system/driver.sh)

if(EXPAT_INCLUDE AND LIBCSV_INCLUDE AND HWLOC_INCLUDE)
  add_subdirectory(placement)
  add_shell_test(placement.commands "placement;asan" placement/commands.sh)
  add_shell_test(placement.record "placement;ranks" placement/record.sh)
  add_shell_test(placement.real_files placement placement/real_files.sh)
endif()

add_subdirectory(remote)
if(TARGET remote_scenes)
  add_shell_test(remote.programs "remote;asan" remote/programs.sh local_programs)
  add_shell_test(remote.reach remote remote/programs.sh reach_)
  add_shell_test(remote.threads "remote;asan;tsan" remote/programs.sh threaded_)
  add_shell_test(remote.network remote remote/programs.sh network_)
  add_shell_test(remote.yoke remote remote/programs.sh own_)
  add_shell_test(remote.server "remote;asan" remote/server.sh test_)
  add_shell_test(remote.faults remote remote/server.sh scene_a_)
  add_shell_test(remote.crowd "remote;asan" remote/server.sh scene_64_)
  add_shell_test(remote.shares remote remote/server.sh shares_)
endif()

foreach(part ecg hosts nbody reporting simulator stream)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
