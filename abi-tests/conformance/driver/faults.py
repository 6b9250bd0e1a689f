"""The faults that mutants.py plants in uncoil, each with the test that must catch it."""

from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    test: str
    file: str
    anchor: str  # Must be in the file exactly once. White space is free to differ.
    replacement: str  # {&} stands for the anchor.


PHASE_H = "unwind/core/abi/phase.h"
WARM = "unwind/core/abi/warm.c"
STAMP = "unwind/core/cache/stamp.h"
CONTEXT = "unwind/core/abi/context.c"
LAND = "unwind/arch/x86_64/land.S"
RULES = "unwind/core/dwarf/rules.c"
EXPRESSION = "unwind/core/dwarf/expression.c"

# fmt: off
FAULTS = [
    Fault("a wrong CFA", "psabi/cfa_in_personality",
          "unwind/core/walk/walk.c", "if (has_shape(walk) && site_kind(walk->site.shape) != SITE_REALIGNED) return",
          "return walk_callee_cfa(walk); {&}"),
    Fault("a register not restored", "psabi/callee_saved_restored",
          LAND, "movq 14*8(%r8), %r14", "xorl %r14d, %r14d"),
    Fault("rcx not delivered", "psabi/argument_in_rcx",
          LAND, "movq 2*8(%r8), %rcx", ""),
    Fault("phase 1 skipped", "psabi/no_cleanup_without_handler",
          WARM, "return search_general(walk, exception);", "return _URC_HANDLER_FOUND;"),
    Fault("no HANDLER_FRAME flag", "psabi/handler_frame_flag",
          "unwind/core/abi/general.c", "is_handler ? _UA_HANDLER_FRAME : 0", "0"),
    Fault("the handler known by its address", "psabi/handler_frame_in_recursion",
          PHASE_H, "walk_callee_cfa(walk) - walk->registers.interrupted",
          "walk->registers.value[UNCOIL_RIP]"),
    Fault("a wrong version", "psabi/personality_arguments",
          PHASE_H, "ABI_VERSION = 1", "ABI_VERSION = 2"),
    Fault("a private field trusted", "psabi/private_fields_start_as_junk",
          WARM, "exception->stop = NULL;", ""),
    Fault("Resume forgets that it is forced", "psabi/resume_stays_forced",
          WARM, "exception->stop == NULL", "true"),
    Fault("no null stack pointer at the end", "psabi/null_stack_pointer_at_end",
          "unwind/core/abi/forced_phase.c", "context.reg[column_of_register(UNCOIL_SP)] = 0;",
          "context.walk = walk; walk->site.shape = 0;"),
    Fault("a wrong reason for deleting", "psabi/delete_gives_reason",
          "unwind/core/abi/watch.c", "_URC_FOREIGN_EXCEPTION_CAUGHT", "_URC_NO_REASON"),
    Fault("a leak in each throw", "psabi/nothing_is_kept_after_catch",
          WARM, "exception->stop = NULL;",
          "{&} void *volatile lost = __builtin_malloc(8); (void)lost;"),
    Fault("GetIPInfo blind to signals", "psabi/ip_info_at_signal",
          CONTEXT, "*is_interrupted =", "{&} 0 &&"),
    Fault("GetRegionStart gives the IP", "psabi/region_start",
          CONTEXT, "return context->function_start;", "return context->ip;"),
    Fault("args_size ignored", "dwarf/gnu_args_size",
          "unwind/core/site/usual_fde.c", "site->args_size = read_uleb128(&code);", "read_uleb128(&code);"),
    Fault("DW_CFA_restore forgets the CIE", "dwarf/restore",
          RULES, "initial.mentioned = rules->mentioned;", "initial.mentioned = 0;"),
    Fault("the code alignment ignored", "dwarf/code_alignment",
          RULES, "progress->fde->code_alignment", "({&} != 0 ? 1 : 0)"),
    Fault("DW_OP_shra loses the sign", "dwarf/op_shra",
          EXPRESSION, "(int64_t)left >>", "left >>"),
    Fault("DW_OP_lt unsigned", "dwarf/op_comparisons_are_signed",
          EXPRESSION, "(int64_t)left < (int64_t)right", "left < right"),
    Fault("DW_EH_PE_sdata2 loses the sign", "dwarf/pe_sdata2",
          "unwind/core/dwarf/reader.c", "return is_signed ?", "return is_signed && size != 2 ?"),
    Fault("the augmentation S ignored", "gnu/signal_frame_augmentation",
          "unwind/core/dwarf/fde.c", "is_signal_frame = true", "is_signal_frame = false"),
    Fault("an unloaded module's sites kept", "gnu/module_replaced",
          STAMP, "stamp_of_load(checked, module_load_number(address)) == value",
          "((void)address, true)"),
    Fault("deregistered code's sites kept", "registration/replaced_in_place",
          "unwind/core/cache/sites.c", "registry_stamp_holds(stamp, range, address)", "({&} || true)"),
    Fault("C++ destructors skipped", "languages/cxx_through_c",
          "unwind/core/site/site.h", "SITE_CLEANUP | SITE_ASK", "SITE_ASK"),
    Fault("no limit on an expression's steps", "robustness/expression_loops",
          EXPRESSION, "count == MAX_EXPRESSION_OPERATIONS", "{&} && false"),
]
# fmt: on
