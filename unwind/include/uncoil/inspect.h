/* Names and stacks of this process, another one or a core file. A "module" is a program or library.
   Link with -luncoil-inspect -luncoil. The manual is unwind/tools/process/README.md.

   A handle is for one thread at a time. "Signal-safe" below holds for a handle on this process: the
   call takes no lock, never uses malloc and keeps errno, though it may open and map files.
   Structures that the library returns belong to it, and later releases may add fields to them. */
#ifndef UNCOIL_INSPECT_H
#define UNCOIL_INSPECT_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uncoil_process uncoil_process;

/* Any string may be null. They are copied. uncoil_process_problems reports a wrong path. */
typedef struct uncoil_process_options {
  size_t size;                   /* sizeof(uncoil_process_options) */
  const char *debug_directories; /* Separated by colons. The default is /usr/lib/debug. */
  const char *executable;        /* The program's file, if it has moved. */
  const char *sysroot;           /* A directory that stands for the process's root. */
} uncoil_process_options;

/* Why a call failed. The layout is final. */
typedef struct uncoil_error {
  int number; /* ESRCH, EPERM, EBUSY (traced already), ENOEXEC (wrong format), or another errno. */
  char message[508];
} uncoil_error;

/* These read the list of modules, and open each one's file only when it is needed. They stop nothing.
   For a compressed core, the last runs zstd, xz, lz4 or gzip from PATH. On failure they return null
   and fill in `error`. `options` and `error` may be null. Not signal-safe. */
uncoil_process *uncoil_process_open_self(const uncoil_process_options *options,
                                         uncoil_error *error);
uncoil_process *uncoil_process_open(int pid, const uncoil_process_options *options,
                                    uncoil_error *error);
uncoil_process *uncoil_process_open_core(const char *path, const uncoil_process_options *options,
                                         uncoil_error *error);

/* Resumes the process if need be, and frees the handle, which may be null. Not signal-safe. */
void uncoil_process_close(uncoil_process *process);

/* Reads the list of modules again, to follow dlopen, dlclose and JITs. Modules and strings obtained
   earlier are then invalid. On failure, returns false and keeps the old list. Signal-safe. */
bool uncoil_process_refresh(uncoil_process *process, uncoil_error *error);

/* Reads every module's files now, for a process that may later be unable to open them. What fails
   is added to the problems. Signal-safe. */
void uncoil_process_load(uncoil_process *process);

/* Lines that name what has been missing, mismatched or unreadable so far, or null if nothing has.
   Valid until the next call. Signal-safe. */
const char *uncoil_process_problems(uncoil_process *process);

typedef struct uncoil_module {
  const char *path;     /* As the process has it, or "[vdso]". */
  const char *build_id; /* In hexadecimal, or null. */
  uint64_t start, end;
  uint64_t load_bias; /* An address in the process, less the same one in the file. */
  bool is_deleted;    /* The file has been removed or replaced since it was loaded. */
} uncoil_module;

/* The modules in order of address, and null after the last. Signal-safe. */
const uncoil_module *uncoil_process_module(const uncoil_process *process, size_t index);

/* What is at an address. Each pointer is null if that is unknown. */
typedef struct uncoil_location {
  uint64_t address;
  const uncoil_module *module;
  const char *section;
  const char *function; /* Or variable. Mangled. */
  uint64_t offset;      /* From the function's start to `address`. */
  bool is_registered;   /* The code was registered at run time, as a JIT's is. */
} uncoil_location;

/* Describes an address. For a return address it describes the call, which may be the last
   instruction of its function. Never null. The result, and the name of registered code, are valid
   until the next call; other strings until the next refresh. Signal-safe. */
const uncoil_location *uncoil_process_locate(uncoil_process *process, uint64_t address,
                                             bool is_return_address);

/* Writes one line without its newline, as snprintf would, and returns its full length:
   "0x000055d0c3a01149 main+0x10 (/usr/bin/program+0x1149)". Control characters and bad UTF-8 are
   written as \xNN. Cannot fail. Signal-safe. */
size_t uncoil_format_location(const uncoil_location *location, char *buffer, size_t size);

/* The C++ or Rust name for a symbol, to be passed to free(). Null if it is not a mangled name, or is
   C++'s on a system with neither libstdc++ nor libc++abi. Thread-safe, but not signal-safe. */
char *uncoil_demangle(const char *name);

/* The process's memory and unwind tables, for uncoil_cursor_init_target. Valid until the handle is
   closed. Cannot fail. Signal-safe, as are the target's functions. A walk with it ends with:
     UNCOIL_END_OF_STACK       in the code that starts the process, a thread or a fiber;
     UNCOIL_UNREADABLE_MEMORY  in code whose file is missing, or where the stack cannot be read;
     UNCOIL_PROVIDER_FAILED    in generated code that only a callback in the process can unwind. */
const uncoil_target *uncoil_process_target(uncoil_process *process);

/* Stops every thread of another process, and refreshes the modules. If the caller dies, the threads
   run on. The caller may be sent SIGCHLD, and must not wait for the process until it is resumed.
   On failure, returns false with nothing stopped. Does nothing to a core. Not signal-safe. */
bool uncoil_process_stop(uncoil_process *process, uncoil_error *error);

/* Leaves the threads as uncoil_process_stop found them. Cannot fail. Not signal-safe. */
void uncoil_process_resume(uncoil_process *process);

/* Later releases may add members at the end, so ask for each thread by its index. */
typedef struct uncoil_thread {
  int id;
  int signal;          /* The signal that it was taking, or 0. */
  const char *name;    /* Null if unknown. */
  const char *problem; /* Why some or all of its registers are unknown, or null. */
  bool has_exited;
  uncoil_registers registers;
  uint64_t thread_pointer; /* Where its thread-local storage is, or 0 if unknown. */
  bool is_in_kernel;       /* It is one of io_uring's, which never run the process's code. */
} uncoil_thread;

/* The threads of a core, or of the last stop, and null after the last of them. Signal-safe. */
const uncoil_thread *uncoil_process_thread(const uncoil_process *process, size_t index);

#ifdef __cplusplus
}
#endif
#endif
