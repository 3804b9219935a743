//go:build linux

// Command shim is the entry point of a tool container. It lets the runner run
// commands in any image, even one with no shell.
//
//	shim install DIR       copy this program to DIR/shim
//	shim serve SOCKET DIR  dial the runner at SOCKET, and run its commands in DIR
package main

import (
	"fmt"
	"os"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "install":
		err = install(args[1])
	case len(args) == 3 && args[0] == "serve":
		err = serve(args[1], args[2])
	default:
		fmt.Fprintln(os.Stderr, "usage: shim install DIR | shim serve SOCKET DIR")
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "shim %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}
