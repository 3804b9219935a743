package workspace

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"strings"
)

// Put writes a file that Remit adds to the workspace in dir. The file's folder is hidden from git, and no
// link can lead the write out of dir.
func Put(dir, name string, content io.Reader) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return errors.Join(replace(root, path.Join(path.Dir(name), ".gitignore"), strings.NewReader("*\n")), replace(root, name, content))
}

// replace never opens what is there, which could be a link to another file, or a pipe.
func replace(root *os.Root, name string, content io.Reader) error {
	draft := name + "." + rand.Text()
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	return root.Rename(draft, name)
}
