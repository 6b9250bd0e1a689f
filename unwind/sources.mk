# The list of sources, by part, from the repository's root. Make includes it and CMake reads it, so
# each line is a name, `+=`, and patterns. ARCH and LIBC name a folder of arch/ and one of libc/.
# package/LINKING.md says how to build from it with another build system.

# The unwinder. A program must get all of this part or none of it.
core_sources += unwind/core/*/*.[cS] personality/*/*.[cS]
core_sources += compat/cfa/*.[cS] compat/libgcc/*.[cS] compat/solaris/*.[cS]
core_sources += unwind/arch/$(ARCH)/*.[cS] unwind/libc/*.c unwind/libc/$(LIBC)/*.[cS]

# Optional parts: backtraces and the cursor, the JIT builder, and the recorder, which needs the first.
trace_sources += unwind/trace/*.[cS] unwind/arch/$(ARCH)/trace/*.[cS] unwind/libc/$(LIBC)/trace/*.[cS]
trace_sources += unwind/arch/$(ARCH)/$(LIBC)/*.[cS]
jit_sources += unwind/jit/*.[cS] unwind/arch/$(ARCH)/jit/*.[cS]
throws_sources += unwind/throws/*.[cS] unwind/arch/$(ARCH)/throws/*.[cS] unwind/libc/$(LIBC)/throws/*.[cS]

# A static link adds these to the core, with one of the two meanings of _Unwind_GetCFA.
static_sources += unwind/package/anchor.S unwind/package/static/no_recorder.c
gcc_cfa_sources += compat/cfa/unversioned/gcc.S
psabi_cfa_sources += compat/cfa/unversioned/psabi.S
# It may add these too, as backtrace().
static_backtrace_sources += unwind/libc/$(LIBC)/execinfo/archive.S unwind/libc/$(LIBC)/execinfo/*.c
# Makes the linker take libuncoil.a though no object before it names the unwinder.
bait_sources += unwind/package/static/bait.S

# What -luncoil adds to every file that is linked with the shared library.
anchor_sources += unwind/package/anchor.S unwind/libc/$(LIBC)/get_cfa/linked.S

# libuncoil.so.1 and the drop-in each add their own lines, and then the shared ones.
libuncoil_sources += unwind/libc/$(LIBC)/get_cfa/libuncoil.S unwind/arch/$(ARCH)/libgcc.map
libuncoil_sources += compat/libgcc/libuncoil/*.c
dropin_sources += unwind/libc/$(LIBC)/get_cfa/dropin.S unwind/arch/$(ARCH)/dropin/*.[cS]
shared_sources += unwind/package/own.map unwind/libc/$(LIBC)/execinfo/shared.S
shared_sources += unwind/libc/$(LIBC)/execinfo/*.c unwind/arch/$(ARCH)/$(LIBC).map

# The unw_* interfaces of LLVM's libunwind and of nongnu's. Each needs the core, trace and unw.
llvm_sources += compat/llvm/*.[cS] unwind/arch/$(ARCH)/llvm/*.[cS]
llvm_headers += compat/llvm/include/*.h unwind/arch/$(ARCH)/llvm/include/*.h
nongnu_sources += compat/libunwind/*.[cS] unwind/arch/$(ARCH)/libunwind/*.[cS]
nongnu_headers += compat/libunwind/include/*.h unwind/arch/$(ARCH)/libunwind/include/*.h
unw_sources += compat/unw/*.[cS] unwind/arch/$(ARCH)/unw/*.[cS] unwind/arch/$(ARCH)/kernel.c
unw_sources += unwind/core/base/escape.c unwind/core/base/system.c
unw_sources += unwind/tools/elf/arena.c unwind/tools/elf/debug_file.c unwind/tools/elf/elf_dynamic.c
unw_sources += unwind/tools/elf/elf_file.c unwind/tools/elf/error_text.c unwind/tools/elf/loaded_symbol.c
unw_sources += unwind/tools/elf/proc_files.c unwind/tools/elf/search_paths.c unwind/tools/elf/span.c

# The inspection library, which has its own copies of the pure readers, and the command.
inspect_sources += unwind/tools/elf/*.[cS] unwind/tools/lines/*.[cS] unwind/tools/process/*.[cS]
inspect_sources += unwind/arch/$(ARCH)/tools/*.[cS] unwind/libc/$(LIBC)/tools/*.[cS]
inspect_sources += unwind/core/dwarf/*.c personality/lsda/lsda.c unwind/arch/$(ARCH)/code_bytes.c
inspect_sources += unwind/arch/$(ARCH)/musl/*.c unwind/arch/$(ARCH)/stub_code.c unwind/arch/$(ARCH)/trace/*.c
inspect_sources += unwind/core/base/escape.c
inspect_sources += unwind/core/base/system.c unwind/arch/$(ARCH)/kernel.c
shared_inspect_sources += unwind/package/inspect.map
command_sources += unwind/tools/cli/*.[cS] unwind/tools/cli/*/*.[cS]
command_sources += unwind/arch/$(ARCH)/cli/*.[cS] unwind/libc/cli/*.c unwind/libc/$(LIBC)/cli/*.[cS]
crash_sources += unwind/tools/crash/*.[cS] unwind/arch/$(ARCH)/kernel.c
