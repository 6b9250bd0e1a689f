cmake_minimum_required(VERSION 3.19)
project(user C CXX)

find_package(uncoil 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(luajit REQUIRED IMPORTED_TARGET luajit)

add_executable(lua lua.cc)
target_link_libraries(lua PRIVATE uncoil::uncoil PkgConfig::luajit)

add_executable(names name_frames.c)
target_link_libraries(names PRIVATE uncoil::inspect)

add_executable(names_static name_frames.c)
target_link_libraries(names_static PRIVATE uncoil::inspect_static)

if(NOT EXISTS "${uncoil_DROP_IN}")
  message(FATAL_ERROR "no drop-in at ${uncoil_DROP_IN}")
endif()
foreach(unsuitable 999 0...<0.1)
  find_package(uncoil ${unsuitable} QUIET)
  if(uncoil_FOUND)
    message(FATAL_ERROR "uncoil passes for version ${unsuitable}")
  endif()
endforeach()
