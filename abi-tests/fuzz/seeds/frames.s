# Functions whose tables use each kind of instruction, operator and augmentation.
.macro function name
  .cfi_startproc
\name: nop
.endm
.macro end_function
  .fill 16, 1, 0x90
  .cfi_endproc
.endm

.if PART == 0
function ordinary
  .cfi_personality 0x9b, ordinary
  .cfi_lsda 0x1b, ordinary
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  nop
  .cfi_def_cfa_register %rbp
  .cfi_offset %rbx, -24
  .cfi_offset %r12, -32
  .cfi_offset %r15, -40
  .cfi_escape 0x2e, 16 # GNU_args_size
  .cfi_remember_state
  .fill 70, 1, 0x90
  .cfi_restore %rbx
  .cfi_def_cfa %rsp, 8
  .fill 300, 1, 0x90
  .cfi_restore_state
end_function
function outermost
  .cfi_undefined %rip
end_function
function leaf
end_function

.elseif PART == 1
function unusual
  .cfi_signal_frame
  .cfi_register %rbx, %r12
  .cfi_same_value %rax
  .cfi_val_offset %r13, -16
  .cfi_offset %r14, 16
  .cfi_offset 70, -16
  .cfi_escape 0x06, 6, 0x12, 7, 0x7e, 0x13, 0x7c # restore_extended, def_cfa_sf, def_cfa_offset_sf
  .cfi_escape 0x15, 15, 0x7f, 0x2f, 6, 1 # val_offset_sf, GNU_negative_offset_extended
end_function
function other_column
  .cfi_return_column %rbx
  .cfi_offset %rbx, -8
end_function

.else
function plt
  .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22
end_function
function computed
  # %rbx is at CFA + 7 / -2 % 3, after some shuffling.
  .cfi_escape 0x10, 3, 14, 0x37, 0x09, 0xfe, 0x1b, 0x33, 0x1d, 0x12, 0x14, 0x17, 0x16, 0x13, 0x13, 0x22, 0x96
  # %rbp comes from a loop that counts down from 3, and a load of two bytes.
  .cfi_escape 0x16, 6, 12, 0x33, 0x31, 0x1c, 0x12, 0x28, 0xfa, 0xff, 0x92, 7, 0, 0x94, 2
  # %r12 is an encoded address, negated and shifted.
  .cfi_escape 0x16, 12, 10, 0xf1, 0x1b, 1, 0, 0, 0, 0x1f, 0x19, 0x34, 0x26
end_function
.endif
