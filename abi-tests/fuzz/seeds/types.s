# A thrown type, and an LSDA whose type table has the encoding ENCODING.
.macro clause type
  .if ENCODING == 0x9b
  .long \type\()_slot - .
  .elseif ENCODING == 0x03
  .long \type
  .else
  .quad \type
  .endif
.endm

thrown: .quad many_bases, name; .long 0, 2; .quad derived, 2, base, 0x802

  .byte 0xff, ENCODING; .uleb128 types_end - 1f
1: .byte 1, 16
  .byte 0, 1, 9, 7  # Three clauses and a cleanup.
  .byte 1, 1, 9, 9  # An exception specification.
  .byte 2, 1, 9, 11 # A clause whose type_info is writable.
  .byte 3, 1, 9, 13 # A circle.
  .sleb128 0, 0,  3, -3,  2, -3,  1, -3,  -1, -3,  4, -5,  1, -1
  clause writable
  .fill 1 + !ENCODING, 4, 0 # catch (...)
  clause pointer
  clause base
types_end: .byte 1, 0

  .balign 8
derived: .quad one_base, name, base
base: .quad no_base, name
pointer: .quad pointer_to, name, 0, base

# A vtable's address, after the word that leads to its class's type_info.
.macro class vtable, class_name
  .quad 1f
\vtable:
1: .quad 0, 2f
2: .asciz "N10__cxxabiv1\class_name\()_type_infoE"
  .balign 8
.endm
  class many_bases, 21__vmi_class
  class one_base, 20__si_class
  class no_base, 17__class
  class pointer_to, 19__pointer
name: .asciz "4Name"

  .balign 8
  .quad many_bases, name # Its count of bases is writable.
writable: .quad no_base, name
writable_slot: .quad writable
pointer_slot: .quad pointer
base_slot: .quad base
  .org writable + 64
