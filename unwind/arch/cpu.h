/* The seam for CPUs. The core includes this and code.h, and knows no CPU beyond them. A port is a
   folder that defines all that the two declare; x86_64/ shows what goes in which file. */
#pragma once

#ifndef __ASSEMBLER__

#include "unwind/core/base/compiler.h"
#include "unwind/include/uncoil/trace.h"

/* ---- Registers. A register's number is its index in uncoil_registers. A column is what DWARF and
   _Unwind_GetGR call it, which need not be the same. The port also defines these constants:

   CALLEE_SAVED_REGISTERS   Those that a call preserves, but for the stack pointer.
   RETURN_REGISTER          The one whose rule gives the return address in a usual frame.
   PAD_EXCEPTION_REGISTER, PAD_SELECTOR_REGISTER   What a landing pad is given.
   RED_ZONE_BYTES           How much below the stack pointer a signal leaves alone.
   CONTEXT_COLUMNS          How many columns libgcc's struct _Unwind_Context has.
   INSTRUCTION_ALIGNMENT    In bytes.
   ELF_MACHINE              Its number in an ELF header.
   HAS_PSABI_CFA            Whether its ABI gives _Unwind_GetCFA another meaning than GCC does.
   FRAME_LINK_IS_AT_TOP     Whether a caller's frame begins just above what the frame pointer points at.
   SIGNS_RETURN_ADDRESSES   Whether tables can say that one is signed.
   TLS_IS_ABOVE_THREAD_POINTER   If so, libc's own data for the thread is below it. */

typedef __typeof__(((uncoil_registers *)0)->known) register_set;
#define REGISTER_BIT(number) ((register_set)1 << (number))

/* UNCOIL_REGISTER_COUNT or more, for a column whose register is not restored. */
ALWAYS_INLINE uint64_t register_of_column(uint64_t column);
ALWAYS_INLINE uint32_t column_of_register(uint32_t number);

/* Gives a context's columns in the order of registers, in `spare` if they have to be copied. */
ALWAYS_INLINE const uint64_t *registers_in_columns(const uint64_t *columns, uint64_t *spare);

/* What the CPU says of a column that is the same in every frame. 0 for any other. */
ALWAYS_INLINE uint64_t value_of_fixed_column(uint64_t column);

/* ---- Signed return addresses. A throw authenticates them, and a backtrace only strips them. */

/* What register_of_column gives for the column that says whether the return address is signed. */
enum { SIGN_STATE_REGISTER = UNCOIL_REGISTER_COUNT + 1 };

/* A bit for a letter of a CIE's augmentation that is the CPU's own and has no data, or 0. */
ALWAYS_INLINE uint8_t mark_of_letter(uint8_t letter);

ALWAYS_INLINE uint64_t without_signature(uint64_t address);

/* If the signature is wrong, this traps or gives an address that is never mapped. */
ALWAYS_INLINE uint64_t authenticated(uint64_t address, uint64_t cfa, uint8_t marks);

/* ---- Shapes. A shape says in one word where a usual frame keeps its return address and its saved
   registers. The low SHAPE_FLAG_BITS are the core's (site.h), and the rest are the port's: room for
   twenty registers, their order and their depth. The port also defines:

   struct saves             What has been saved so far, while an FDE is read. All zeros is nothing.
   FIRST_INSTRUCTIONS       The bytes of the usual CIE's program, which describes a function's start:
   FIRST_SAVES, FIRST_CFA_OFFSET   ...as these saves, and this offset from the stack pointer.
   SHAPE_OVERHANG_BYTES     How far below its frame's stack pointer a shape can read. */

enum { SHAPE_FLAG_BITS = 12, SLOT_BYTES = 8 };
struct saves;

/* Whether a CIE's factors are ones that compilers use. The first is then a small number. */
ALWAYS_INLINE bool alignments_are_usual(uint64_t code_alignment, uint64_t data_alignment);

/* `distance` is in bytes below the CFA, or 0 for not saved. False if no shape can say that. */
ALWAYS_INLINE bool saves_set(struct saves *saves, uint64_t number, uint64_t distance);
ALWAYS_INLINE uint64_t saves_get(const struct saves *saves, uint64_t number);
ALWAYS_INLINE bool saves_toggle_signing(struct saves *saves);

/* A port may let a shape hold registers that calls need not preserve. Whether it does, and which. */
ALWAYS_INLINE bool saves_have_scratch(const struct saves *saves);
ALWAYS_INLINE register_set shape_scratch(uint64_t shape);

/* Adds the port's bits to `*shape`. False if they cannot say it, or no return address is saved. */
ALWAYS_INLINE bool shape_from_saves(const struct saves *saves, uint8_t marks, uint64_t cfa_offset,
                                    uint64_t *shape);

/* How far below the CFA a step reads. */
ALWAYS_INLINE uint64_t shape_depth(uint64_t shape);

ALWAYS_INLINE uint64_t shape_return_address(uint64_t shape, uint64_t cfa, bool is_throw);

/* The one step. Loads the saved registers into `value`, and spoils the stack pointer there.
   Unless `saved_at` is null, notes there where each was, and the return address. */
ALWAYS_INLINE void shape_step(uint64_t shape, uint64_t cfa, uint64_t *value, uint64_t *saved_at);

/* An outline is the part of a shape and its CFA offset that an array backtrace needs: enough to
   follow the program counter, the stack pointer and the frame pointer. 0 if it does not fit. */
ALWAYS_INLINE uint32_t outline_of_shape(uint64_t shape, uint32_t cfa_offset);
ALWAYS_INLINE uint64_t outline_cfa_offset(uint32_t outline);
ALWAYS_INLINE uint64_t outline_depth(uint32_t outline);

/* The step for arrays. Gives the return address. */
ALWAYS_INLINE uint64_t outline_step(uint32_t outline, uint64_t cfa, uint64_t *fp);

/* ---- The kernel */

/* Returns the result, or an errno negated. */
int64_t system_call(int64_t number, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth, uint64_t fifth);

/* For a page whose first word the kernel would not read: whether a memory tag was all that forbade it. */
ALWAYS_INLINE bool page_is_only_tagged(uint64_t page);

/* Makes a client request, which on a real CPU does nothing. */
void tell_valgrind(const uint64_t request[6]);

ALWAYS_INLINE uint64_t thread_pointer(void);

/* A counter that rises at a steady rate, and takes no system call to read. */
ALWAYS_INLINE uint64_t cpu_tick(void);

/* The ucontext_t of a signal, from the stack pointer in its trampoline. */
ALWAYS_INLINE uint64_t ucontext_at(uint64_t sp);

/* Where it keeps a register. None is beyond its first UCONTEXT_BYTES. */
ALWAYS_INLINE uint64_t place_in_ucontext(uint64_t ucontext, uint32_t number);

/* What libgcc takes for the CFA of the trampoline. `sp` is the interrupted one. */
ALWAYS_INLINE uint64_t libgcc_signal_cfa(uint64_t ucontext, uint64_t sp);

/* For a throw out of a handler: rescues what only a return from it would have put back. */
ALWAYS_INLINE void abandon_ucontext(uint64_t ucontext);

/* ---- Entering and leaving. capture.S defines the _Unwind_* functions that start from their caller's
   registers, and keeps those in a struct walk of WALK_BYTES. */

/* Goes on at `pc` with the registers in `value`. `shadow_stack` is the pointer that the shadow stack
   should have there, or 0 if there is none. */
HIDDEN __attribute__((noreturn)) void land(const uint64_t *value, uint64_t sp, uint64_t pc,
                                           uint64_t shadow_stack);

#endif

#if defined(__x86_64__)
#include "unwind/arch/x86_64/port.h"
#elif defined(__aarch64__)
#include "unwind/arch/aarch64/port.h"
#endif
