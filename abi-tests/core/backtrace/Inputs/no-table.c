/* Compile with a frame pointer and no unwind tables. */
void call_without_table(int depth, void (*callee)(void));

void call_without_table(int depth, void (*callee)(void)) {
  if (depth > 1)
    call_without_table(depth - 1, callee);
  else
    callee();
  __asm__ volatile("" ::: "memory");
}
