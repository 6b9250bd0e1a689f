# Work for cmake under a profiler: a project of many targets. It has no language, so no compiler runs.
cmake_minimum_required(VERSION 3.16)
project(many_targets NONE)
include(CMakePackageConfigHelpers)

foreach(part RANGE 1 100)
  math(EXPR earlier "${part} / 2")
  add_custom_command(OUTPUT part${part}.txt COMMAND ${CMAKE_COMMAND} -E touch part${part}.txt)
  add_custom_target(part${part} ALL DEPENDS part${part}.txt)
  if(earlier)
    add_dependencies(part${part} part${earlier})
  endif()
  write_basic_package_version_file(part${part}.cmake VERSION 1.${part} COMPATIBILITY SameMajorVersion
                                   ARCH_INDEPENDENT)
  install(FILES ${CMAKE_BINARY_DIR}/part${part}.cmake DESTINATION share)
endforeach()
