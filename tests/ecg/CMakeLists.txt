if(NOT TARGET app-ecg)
  return()
endif()

foreach(subject conductor excitation reading)
  add_executable(ecg-${subject} ${subject}.c)
  target_link_libraries(ecg-${subject} ecg_parts ecg_loops ecg_parts unit_support)
  add_test(NAME ecg.${subject} COMMAND ecg-${subject})
  set_tests_properties(ecg.${subject} PROPERTIES LABELS "ecg;unit" TIMEOUT 300
                                                 ENVIRONMENT OMP_NUM_THREADS=1)
endforeach()
set_property(TEST ecg.excitation ecg.reading APPEND PROPERTY LABELS asan)

# The same source under plain cc.
add_executable(ecg-oracle $<TARGET_OBJECTS:ecg_loops>)
target_link_libraries(ecg-oracle ecg_parts)
add_dependencies(for_shell_tests ecg-oracle)
add_dependencies(for_benchmarks ecg-oracle)

add_shell_test(ecg.cases ecg ecg/cases.sh)
add_shell_test(ecg.files "ecg;asan" ecg/files.sh)
add_shell_test(ecg.geometry "ecg;asan" ecg/geometry.sh)
add_shell_test(ecg.real_files ecg ecg/real_files.sh)
add_shell_test(ecg.threads "ecg;tsan" ecg/devices.sh threads)
foreach(setup ranks opencl cuda)
  add_shell_test(ecg.${setup} "ecg;${setup}" ecg/devices.sh ${setup})
endforeach()
