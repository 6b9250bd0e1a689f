// Blocks in a system call, under frames of its own.
package main

import "syscall"

//go:noinline
func descend(depth int) int {
	if depth > 0 {
		return descend(depth-1) + 1
	}
	syscall.Write(1, []byte("ready\n"))
	count, _ := syscall.Read(0, make([]byte, 1))
	return count
}

func main() {
	descend(2)
}
