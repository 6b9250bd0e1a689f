# Reads what the Makefile reads: the platform, its flags, and the lists in sources.mk.

include(CheckSymbolExists)

# Sets NAME to the words on the lines of FILE that begin with `NAME +=` or `NAME :=`, after its own.
function(uncoil_read name file)
  file(STRINGS "${file}" lines REGEX "^${name} [+:]= ")
  list(TRANSFORM lines REPLACE "^[^=]*= " "")
  string(REPLACE " " ";" words "${lines}")
  set(${name} ${${name}} ${words} PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endfunction()

# Sets `result` to the files that a list in sources.mk matches.
function(uncoil_list result name)
  set(${name} "")
  set(found "")
  uncoil_read(${name} "${root}/unwind/sources.mk")
  foreach(pattern IN LISTS ${name})
    string(REPLACE "$(ARCH)" "${arch}" pattern "${pattern}")
    string(REPLACE "$(LIBC)" "${libc}" pattern "${pattern}")
    file(GLOB matches CONFIGURE_DEPENDS "${root}/${pattern}")
    list(APPEND found ${matches})
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Sets `result` to the sources of the parts that are named.
function(uncoil_files result)
  set(all "")
  foreach(part IN LISTS ARGN)
    uncoil_list(files ${part}_sources)
    list(APPEND all ${files})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set(${result} "${all}" PARENT_SCOPE)
  # As C, assembly gets the project's compiler and flags, and the project needs no further language.
  list(FILTER all INCLUDE REGEX "\\.S$")
  set_source_files_properties(${all} PROPERTIES LANGUAGE C COMPILE_OPTIONS "-x;assembler-with-cpp")
endfunction()

function(uncoil_copy_headers directory)
  foreach(header IN LISTS ARGN)
    get_filename_component(name "${header}" NAME)
    configure_file("${header}" "${directory}/${name}" COPYONLY)
  endforeach()
endfunction()

# Gives the users of a stand-in its headers.
function(uncoil_headers target layer)
  uncoil_list(headers ${layer}_headers)
  uncoil_copy_headers("${CMAKE_CURRENT_BINARY_DIR}/include-${layer}" ${headers})
  target_include_directories(${target} SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/include-${layer}")
endfunction()

# Each folder in arch/ has the name of the macro that compilers define for its CPU.
set(arch "")
file(GLOB ports RELATIVE "${root}/unwind/arch" "${root}/unwind/arch/*/rules.mk")
list(TRANSFORM ports REPLACE "/.*" "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
foreach(port IN LISTS ports)
  check_symbol_exists(__${port}__ "" UNCOIL_IS_${port})
  if(UNCOIL_IS_${port})
    set(arch ${port})
  endif()
endforeach()
# musl defines no macro of its own.
check_symbol_exists(__GLIBC__ limits.h UNCOIL_IS_GLIBC)
set(libc musl)
if(UNCOIL_IS_GLIBC)
  set(libc glibc)
endif()
if(NOT arch OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux
   OR NOT EXISTS "${root}/unwind/libc/${libc}")
  message(FATAL_ERROR "uncoil does not support this compiler's CPU, system or C library")
endif()

set(CODE_FLAGS "")
set(DEFINES "")
foreach(file Makefile unwind/arch/${arch}/rules.mk unwind/libc/${libc}/rules.mk)
  uncoil_read(CODE_FLAGS "${root}/${file}")
  uncoil_read(DEFINES "${root}/${file}")
endforeach()
set(code_flags ${CODE_FLAGS})
set(defines ${DEFINES})

# As they are installed: ours is <uncoil/unwind.h>, and <unwind.h> stays the compiler's.
set(public_headers "${CMAKE_CURRENT_BINARY_DIR}/include")
file(GLOB headers "${root}/unwind/include/uncoil/*.h")
uncoil_copy_headers("${public_headers}" "${root}/unwind/include/uncoil.h")
uncoil_copy_headers("${public_headers}/uncoil" "${root}/unwind/include/unwind.h" ${headers})
