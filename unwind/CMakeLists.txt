# For projects that vendor uncoil: add_subdirectory gives the targets that find_package does.
# Only those that the project uses are built. package/LINKING.md has the recipe.
cmake_minimum_required(VERSION 3.21)
project(uncoil C)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/.." ABSOLUTE)
include(package/read_sources.cmake)

# The unwinder that this replaces is optimised in a debug build too. The project's own -O still wins.
string(PREPEND CMAKE_C_FLAGS "-O2 ")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF)
include_directories(BEFORE "${root}")
add_compile_definitions(_GNU_SOURCE=)
# A sanitizer would take saved registers for memory out of bounds. Link-time optimisation adds calls to
# the unwinder after it has chosen what to keep. Warnings are for uncoil's own build.
add_compile_options(${code_flags} -fno-sanitize=all -fno-lto -w)

# A CPU without a folder for the JIT builder goes without it.
set(optional trace jit throws)
if(NOT EXISTS "${root}/unwind/arch/${arch}/jit")
  list(REMOVE_ITEM optional jit)
endif()

# ---- The static libraries

# Links parts into one object, which a program gets whole or not at all.
function(uncoil_member name)
  set(parts ${ARGN})
  list(TRANSFORM parts PREPEND uncoil_part_)
  foreach(part IN LISTS parts)
    list(APPEND objects "$<TARGET_OBJECTS:${part}>")
  endforeach()
  add_custom_command(OUTPUT uncoil-${name}.o DEPENDS ${parts} ${objects} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND "${CMAKE_LINKER}" -r ${objects} -o uncoil-${name}.o)
  add_custom_target(uncoil_member_${name} DEPENDS uncoil-${name}.o)
endfunction()

foreach(part core static psabi_cfa gcc_cfa ${optional})
  uncoil_files(files ${part})
  add_library(uncoil_part_${part} OBJECT EXCLUDE_FROM_ALL ${files})
endforeach()
uncoil_member(core core static psabi_cfa)
uncoil_member(core-gcc-cfa core static gcc_cfa)
foreach(part IN LISTS optional)
  uncoil_member(${part} ${part})
endforeach()

# An archive of that core, the optional parts, and any more parts that are named.
function(uncoil_archive name file core)
  uncoil_files(files ${ARGN})
  uncoil_files(runtime core ${optional})
  list(REMOVE_ITEM files ${runtime})
  add_library(uncoil_${name} STATIC EXCLUDE_FROM_ALL ${files})
  add_library(uncoil::${name} ALIAS uncoil_${name})
  foreach(member ${core} ${optional})
    target_sources(uncoil_${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/uncoil-${member}.o")
    add_dependencies(uncoil_${name} uncoil_member_${member})
  endforeach()
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/${name}/$<CONFIG>")
  set_target_properties(uncoil_${name} PROPERTIES
    LINKER_LANGUAGE C OUTPUT_NAME ${file} DEBUG_POSTFIX "" ARCHIVE_OUTPUT_DIRECTORY "${directory}")
  # The compiler then finds a stand-in there when it adds its own unwinder. CMake would make a link
  # directory a run path too, and glibc cannot start a -static-pie program that has one.
  target_link_options(uncoil_${name} INTERFACE "-L${directory}")
  # The linker must take the unwinder even if only the C++ runtime, which comes later, calls it.
  target_link_libraries(uncoil_${name} INTERFACE pthread -Wl,-u,_Unwind_RaiseException)
endfunction()

uncoil_archive(uncoil_static uncoil core static_backtrace)
target_include_directories(uncoil_uncoil_static SYSTEM INTERFACE "${public_headers}")
# Not by GCC's name, since GCC's archive must still give what is not unwinder in it.
uncoil_archive(libgcc_eh uncoil-gcc core-gcc-cfa)
# As with GCC's, a library that takes it exports no unwinder.
target_link_options(uncoil_libgcc_eh INTERFACE "LINKER:--exclude-libs,$<TARGET_FILE_NAME:uncoil_libgcc_eh>")
uncoil_archive(llvm_libunwind unwind core-gcc-cfa unw llvm static_backtrace)
uncoil_headers(uncoil_llvm_libunwind llvm)
uncoil_archive(libunwind unwind core-gcc-cfa unw nongnu)
uncoil_headers(uncoil_libunwind nongnu)
target_link_libraries(uncoil_libunwind INTERFACE dl)

uncoil_files(files inspect)
uncoil_files(runtime core trace)
list(REMOVE_ITEM files ${runtime})
add_library(uncoil_inspect_static STATIC EXCLUDE_FROM_ALL ${files})
add_library(uncoil::inspect_static ALIAS uncoil_inspect_static)
target_link_libraries(uncoil_inspect_static PUBLIC uncoil::uncoil_static dl)

# ---- The shared libraries

function(uncoil_shared target file)
  uncoil_files(files ${ARGN})
  add_library(${target} SHARED EXCLUDE_FROM_ALL ${files})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} SOVERSION 1 DEBUG_POSTFIX "")
  target_compile_options(${target} PRIVATE ${defines})
  list(FILTER files INCLUDE REGEX "\\.map$")
  list(TRANSFORM files PREPEND "LINKER:--version-script=")
  target_link_options(${target} PRIVATE ${files} -fno-sanitize=all -static-libgcc -nostartfiles)
  target_link_libraries(${target} PRIVATE pthread dl)
endfunction()

uncoil_shared(uncoil_shared uncoil core ${optional} libuncoil shared)
# GDB must find only the local ones in .symtab: see jit/gdb_protocol.c.
add_custom_command(TARGET uncoil_shared POST_BUILD VERBATIM
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--strip-symbol=__jit_debug_*@*" "$<TARGET_FILE:uncoil_shared>")

uncoil_files(files anchor)
add_library(uncoil_anchor OBJECT EXCLUDE_FROM_ALL ${files})
add_library(uncoil_uncoil INTERFACE)
add_library(uncoil::uncoil ALIAS uncoil_uncoil)
target_link_libraries(uncoil_uncoil INTERFACE uncoil_anchor $<TARGET_OBJECTS:uncoil_anchor> uncoil_shared)
target_include_directories(uncoil_uncoil SYSTEM INTERFACE "${public_headers}")

uncoil_shared(uncoil_inspect uncoil-inspect inspect shared_inspect)
add_library(uncoil::inspect ALIAS uncoil_inspect)
target_link_libraries(uncoil_inspect PRIVATE uncoil_shared INTERFACE uncoil::uncoil)
