# Uses every target, from the sources in UNCOIL_SOURCES or else from an installation.
cmake_minimum_required(VERSION 3.16)
project(host CXX)

if(UNCOIL_SOURCES)
  include(FetchContent)
  FetchContent_Declare(uncoil SOURCE_DIR "${UNCOIL_SOURCES}" SOURCE_SUBDIR unwind)
  FetchContent_MakeAvailable(uncoil)
else()
  find_package(uncoil REQUIRED)
endif()
enable_language(C)

foreach(target uncoil uncoil_static libgcc_eh llvm_libunwind libunwind)
  add_executable(with_${target} ../server.cc)
  target_link_libraries(with_${target} PRIVATE uncoil::${target} pthread -static-libstdc++)
endforeach()

foreach(target uncoil_static libgcc_eh)
  add_executable(static_with_${target} ../server.cc)
  target_compile_options(static_with_${target} PRIVATE -fPIE -fno-sanitize=all)
  target_link_libraries(static_with_${target} PRIVATE uncoil::${target} -static-pie -fno-sanitize=all)
endforeach()

configure_file(../walk.txt walk.c COPYONLY)
foreach(target llvm_libunwind libunwind)
  add_executable(walks_with_${target} "${CMAKE_CURRENT_BINARY_DIR}/walk.c")
  target_link_libraries(walks_with_${target} PRIVATE uncoil::${target})
endforeach()

add_library(plugin SHARED ../server.cc)
target_link_libraries(plugin PRIVATE uncoil::uncoil_static)
add_library(private_plugin SHARED ../server.cc)
target_link_libraries(private_plugin PRIVATE uncoil::libgcc_eh)

foreach(target inspect inspect_static)
  add_executable(with_${target} ../../../install/Inputs/name_frames.c)
  target_link_libraries(with_${target} PRIVATE uncoil::${target})
endforeach()
