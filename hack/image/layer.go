package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// pack returns a tar file of each SOURCE:DESTINATION. Where two give the same path, the later wins.
func pack(copies []string) ([]byte, error) {
	sources := map[string]string{}
	for _, pair := range copies {
		source, destination, _ := strings.Cut(pair, ":")
		if !path.IsAbs(destination) {
			return nil, fmt.Errorf("%q: write SOURCE:DESTINATION, with an absolute destination", pair)
		}
		if err := collect(sources, source, destination); err != nil {
			return nil, err
		}
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if err := add(archive, name, sources[name]); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return layer.Bytes(), nil
}

// collect maps paths of the image to files under source. Source may be a link; links below it stay links.
func collect(sources map[string]string, source, destination string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	return filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(source, file)
		if err != nil {
			return err
		}
		if name := path.Join(destination, filepath.ToSlash(relative)); name != "/" {
			sources[name[1:]] = file
		} else if !entry.IsDir() {
			return fmt.Errorf("%s is a file: give its whole path in the image, such as /%s", file, entry.Name())
		}
		return nil
	})
}

// add writes one entry that every user can read, with no trace of this machine's owners, umask or clock.
func add(archive *tar.Writer, name, file string) error {
	info, err := os.Lstat(file)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: 0o755}
	var content []byte
	switch mode := info.Mode(); mode.Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
		if mode&fs.ModeSticky != 0 {
			header.Mode = 0o1777
		}
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = os.Readlink(file)
	case 0:
		content, err = os.ReadFile(file)
		header.Size = int64(len(content))
		if mode&0o100 == 0 {
			header.Mode = 0o644
		}
	default:
		err = fmt.Errorf("%s is not a file, a folder or a link", file)
	}
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = archive.Write(content)
	return err
}
