package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// tree makes the same files each time, but for their age and the permissions of group and others.
func tree(t *testing.T, others os.FileMode, modified time.Time) string {
	t.Helper()
	root := t.TempDir()
	must(t,
		os.Mkdir(filepath.Join(root, "bin"), 0o700|others),
		os.WriteFile(filepath.Join(root, "bin", "tool"), []byte("program"), 0o700|others),
		os.WriteFile(filepath.Join(root, "notes"), []byte("text"), 0o600|others),
		os.Symlink("tool", filepath.Join(root, "bin", "alias")),
		os.Chtimes(filepath.Join(root, "notes"), modified, modified),
	)
	return root
}

func build(t *testing.T, args ...string) (string, error) {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "image.tar")
	cmd := command()
	cmd.SetErr(io.Discard)
	cmd.SetArgs(append([]string{"--name", "localhost/test:dev", "--output", archive}, args...))
	return archive, cmd.Execute()
}

func TestImageHoldsTheFilesForAnyUser(t *testing.T) {
	root := tree(t, 0, time.Now())
	archive, err := build(t, "--env", "A=b,c", "--entrypoint", "tool", root+":/", root+"/bin/alias:/notes")
	must(t, err)
	image, err := tarball.ImageFromPath(archive, nil)
	must(t, err)
	file, err := image.ConfigFile()
	must(t, err)

	got := []string{fmt.Sprint(file.Config.User, file.Config.Env, file.Config.Entrypoint)}
	for files := tar.NewReader(mutate.Extract(image)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		content, err := io.ReadAll(files)
		must(t, err)
		got = append(got, fmt.Sprintf("%s %o %s%s", header.Name, header.Mode, header.Linkname, content))
	}
	want := []string{"65532:65532[A=b,c] [tool]", "bin 755 ", "bin/alias 755 tool", "bin/tool 755 program", "notes 755 program"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestArchiveIsReproducible(t *testing.T) {
	var archives [2][]byte
	for i, root := range []string{tree(t, 0, time.Unix(1e9, 0)), tree(t, 0o044, time.Now())} {
		archive, err := build(t, root+":/")
		must(t, err)
		archives[i], err = os.ReadFile(archive)
		must(t, err)
	}
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("the same files gave different archives")
	}
}

func TestBadInputIsExplained(t *testing.T) {
	root := tree(t, 0, time.Now())
	for _, test := range []struct {
		args []string
		want string
	}{
		{[]string{root}, "write SOURCE:DESTINATION"},
		{[]string{root + ":bin"}, "absolute destination"},
		{[]string{root + "/notes:/"}, "such as /notes"},
		{[]string{root + "/missing:/x"}, "no such file"},
		{[]string{"--env", "PATH", root + ":/"}, "write NAME=VALUE"},
		{[]string{"--name", "Not A Name", root + ":/"}, "--name"},
	} {
		if _, err := build(t, test.args...); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %q", test.args, err, test.want)
		}
	}
}
