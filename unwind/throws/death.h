/* Records the stack and the exceptions of a thread that a signal is about to kill. */
#pragma once

/* Does nothing unless `uncoil throws` has started the program, with crash/ preloaded. */
void death_watch_start(void);
