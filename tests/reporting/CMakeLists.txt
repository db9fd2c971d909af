add_executable(unit-run run.c)
target_link_libraries(unit-run unit_support run_report)
target_compile_definitions(unit-run PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME reporting.reader COMMAND unit-run)
set_tests_properties(reporting.reader PROPERTIES LABELS "reporting;unit;asan")

add_shell_test(reporting.command "reporting;asan" reporting/report.sh)
