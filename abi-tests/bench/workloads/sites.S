/* Code with very many call sites, which a compiler would take minutes over. */
#define PCREL_SDATA4 0x1b
#define INDIRECT 0x80
#define OMIT 0xff
#define ULEB128 0x01

#define WIDE_SITES 5000
#define WIDE_STRIDE 16
#define STEP_STRIDE 64

.macro uses_lsda lsda
  .cfi_personality INDIRECT | PCREL_SDATA4, personality
  .cfi_lsda PCREL_SDATA4, \lsda
.endm

.macro call_site start, size, pad, action
  .uleb128 \start, \size, \pad, \action
.endm

/* A landing pad's work, with the exception in %rax and a free word at the top of the stack. */
.macro clean_up_and_resume
  mov %rax, (%rsp)
  call count_cleanup@PLT
  mov (%rsp), %rdi
  call _Unwind_Resume@PLT
.endm

.macro return_caught_int
  mov %rax, %rdi
  call __cxa_begin_catch@PLT
  mov (%rax), %eax
  mov %eax, (%rsp)
  call __cxa_end_catch@PLT
  mov (%rsp), %eax
.endm

/* int NAME(size_t site, Leaf leaf): calls `leaf` from that site. Each has its own landing pad. */
.macro wide_function name, catches
  .text
  .globl \name
  .type \name, @function
\name:
  .cfi_startproc
  uses_lsda .Llsda_\name
  push %rax
  .cfi_adjust_cfa_offset 8
  imul $WIDE_STRIDE, %rdi
  lea .Lsites_\name(%rip), %rax
  add %rdi, %rax
  jmp *%rax
  .set .Lfirst, . - \name
.Lsites_\name:
  .rept WIDE_SITES
  call *%rsi
  {disp32} jmp .Lreturn_\name
  {disp32} jmp .Lpad_\name
  .skip WIDE_STRIDE - 12, 0xcc
  .endr
  .set .Lpads, . - \name
.Lpad_\name:
  .if \catches
  return_caught_int
  .else
  clean_up_and_resume
  .endif
.Lreturn_\name:
  pop %rcx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size \name, . - \name

  .section .gcc_except_table, "a"
.Llsda_\name:
  .byte OMIT, INDIRECT | PCREL_SDATA4
  .uleb128 3f - 0f
0:.byte ULEB128
  .uleb128 2f - 1f
1:.set .Lat, .Lfirst
  .rept WIDE_SITES
  call_site .Lat, 2, .Lat+7, \catches
  .set .Lat, .Lat + WIDE_STRIDE
  .endr
  call_site .Lpads, .Lreturn_\name-.Lpad_\name, 0, 0
2:.byte 1, 0 /* The only action: catch the only type. */
  .long int_type - .
3:
.endm

  wide_function wide_cleanup, 0
  wide_function wide_catch, 1

/* void step(const Step *rest): calls rest[0](rest + 1), in a frame of that size. */
.macro step_function frame_size, has_cleanup
  .text
  .balign STEP_STRIDE, 0xcc
.Lstart\@:
  .cfi_startproc
  sub $\frame_size, %rsp
  .cfi_adjust_cfa_offset \frame_size
  add $8, %rdi
  call *-8(%rdi)
  .if \has_cleanup
  uses_lsda .Llsda\@
  ud2
.Lpad\@:
  clean_up_and_resume
.Lend\@:
  .pushsection .gcc_except_table, "a"
.Llsda\@:
  .byte OMIT, OMIT, ULEB128, 8
  call_site 0, .Lpad\@-.Lstart\@, .Lpad\@-.Lstart\@, 0
  call_site .Lpad\@-.Lstart\@, .Lend\@-.Lpad\@, 0, 0
  .popsection
  .else
  ud2
  .endif
  .cfi_endproc
.endm

/* The odd ones have a cleanup. */
  .text
  .balign STEP_STRIDE
  .globl first_step
first_step:
  .set .Lnumber, 0
  .rept STEPS
  step_function (8 + .Lnumber % 7 * 16), (.Lnumber & 1)
  .set .Lnumber, .Lnumber + 1
  .endr

  .section .data.rel.ro, "aw"
  .balign 8
personality: .quad __gxx_personality_v0
int_type: .quad _ZTIi
  .globl wide_sites, step_count, step_stride
wide_sites: .quad WIDE_SITES
step_count: .quad STEPS
step_stride: .quad STEP_STRIDE

  .section .note.GNU-stack, "", @progbits
