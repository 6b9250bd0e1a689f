/* A program that does nothing, with FUNCTIONS more entries in its unwind table. */
	.text
	.globl	main
main:
	xor	%eax, %eax
	.rept	FUNCTIONS
	.cfi_startproc
	ret
	.cfi_endproc
	.endr

	.section .note.GNU-stack, "", @progbits
