// Stand-ins for the functions that the unwinder lacks, which the driver lists in NAMES. Without
// them libgcc_s would answer in its place, or a whole file of tests would fail to link.
        .text
        .globl  missing_begin, missing_end
missing_begin:
        .irp    name, NAMES
        .ifnb   \name
        .globl  \name
        .hidden \name // Libraries bind as they would without the suite.
        .type   \name, @function
\name:  lea     1f(%rip), %rdi
        jmp     report_missing
1:      .asciz  "\name"
        .endif
        .endr
missing_end:

        .section .note.GNU-stack, "", @progbits
