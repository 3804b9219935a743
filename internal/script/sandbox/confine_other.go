//go:build !linux

package sandbox

// confine has nothing to add to the engine's own limits.
func confine() error { return nil }
