// The ground truth: functions that write down their own registers. See struct frame in harness.h.
#define SP 0
#define CFA 8
#define CALLEE 16
#define AT_PAD 24
#define MARK 0xf0f0000000000000
#define DW_CFA_GNU_args_size 0x2e

        .macro  save_and_mark register, column, number
        push    %\register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %\register, 0
        movabs  $MARK + (\number << 8) + \column, %\register
        .endm

// The ways in which a frame gives up control.
        .macro  plain_call name
        call    *\name+CALLEE(%rip)
\name\()_site:
        .endm

        .macro  trap_at_once name
\name\()_site:
        ud2
        .endm

        .macro  trap name
        nop
        trap_at_once \name
        .endm

        .macro  call_with_arguments name
        sub     $32, %rsp
        .cfi_adjust_cfa_offset 32
        .cfi_escape DW_CFA_GNU_args_size, 32
        plain_call \name
        add     $32, %rsp
        .cfi_adjust_cfa_offset -32
        .cfi_escape DW_CFA_GNU_args_size, 0
        .endm

// Each frame has a personality of its own, so that no accessor is needed to tell them apart.
        .macro  personality_of name
        .globl  \name\()_personality
\name\()_personality:
        lea     \name(%rip), %r9
        jmp     personality
        .endm

        .macro  frame name, number, site
        .globl  \name\()_start, \name\()_site, \name\()_pad, \name\()_lsda
        .text
        personality_of \name
\name\()_start:
        .cfi_startproc
        .cfi_personality 0x9b, \name\()_personality_slot
        .cfi_lsda 0x1b, \name\()_lsda
        lea     8(%rsp), %rax
        mov     %rax, \name+CFA(%rip)
        save_and_mark rbx, 3, \number
        save_and_mark rbp, 6, \number
        save_and_mark r12, 12, \number
        save_and_mark r13, 13, \number
        save_and_mark r14, 14, \number
        save_and_mark r15, 15, \number
        lea     -8(%rsp), %rax
        mov     %rax, \name+SP(%rip)
        // Last, so that a new row of rules begins at the site.
        sub     $8, %rsp
        .cfi_adjust_cfa_offset 8
        \site   \name
        jmp     1f

\name\()_pad:
        .set    slot, AT_PAD
        .irp    register, rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15
        mov     %\register, \name+slot(%rip)
        .set    slot, slot + 8
        .endr
        // A wrong %rsp is on record now, and need not become a crash.
        mov     \name+SP(%rip), %rsp
        lea     \name(%rip), %rdi
        call    landed
        test    %al, %al
        jz      1f
        mov     thrown(%rip), %rdi
        call    _Unwind_Resume@PLT
        call    resume_returned

1:      add     $8, %rsp
        .cfi_adjust_cfa_offset -8
        .irp    register, r15, r14, r13, r12, rbp, rbx
        pop     %\register
        .cfi_adjust_cfa_offset -8
        .cfi_restore %\register
        .endr
        ret
        .cfi_endproc

        .data
        .balign 8
        .globl  \name\()_personality_slot // GNU ld merges CIEs that differ only in a local slot.
\name\()_personality_slot:
        .quad   \name\()_personality
        .section .rodata
\name\()_lsda:
        .asciz  "\name"
        .endm

        frame   outer, 1, plain_call
        frame   middle, 2, plain_call
        frame   inner, 3, plain_call
        frame   interrupted, 4, trap
        frame   at_new_row, 5, trap_at_once
        frame   pusher, 6, call_with_arguments

// The specimen has no tables, and runs only as a copy. image.h draws its frame.
        .section .rodata
        .globl  specimen_code, specimen_code_end
specimen_code:
        push    %rbp
        push    %rbx
        push    %r12
        lea     32(%rsp), %r12
        push    %r12
        mov     %rsp, %rbp
        push    %r12
        mov     %rbx, %r12
        mov     $1000, %ebx
        .org    specimen_code + 32, 0x90 // SPECIMEN_CALL
        call    *specimen_code_end(%rip)
        add     $16, %rsp
        pop     %r12
        pop     %rbx
        pop     %rbp
        ret
        .org    specimen_code + 56, 0xcc
specimen_code_end:                       // A copy is followed by the address of specimen_calls.

        .text
        personality_of specimen
        .globl  specimen_calls
specimen_calls:
        lea     8(%rsp), %rax
        mov     %rax, specimen+SP(%rip)
        jmp     *specimen+CALLEE(%rip)

        .section .note.GNU-stack, "", @progbits
