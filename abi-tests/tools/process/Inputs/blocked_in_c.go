// Blocks in C, which Go runs on another stack.
package main

// #include "park.h"
// static void enter_c(void) { park(); }
import "C"

//go:noinline
func leave() {
	C.enter_c()
}

func main() {
	leave()
}
