//go:build linux

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// install renames a finished copy into place, because other containers may try
// to run it at any moment, or be running an earlier copy.
func install(dir string) error {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer func() { _ = self.Close() }()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".shim-")
	if err != nil {
		return err
	}
	_, err = io.Copy(draft, self)
	// Tool containers may run as other users.
	if err = errors.Join(err, draft.Chmod(0o555), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), filepath.Join(dir, "shim"))
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
