package adapter

import (
	"errors"
	"io"
	"slices"
)

// ReadAll reads a reply to its end, and stops with ErrTooLarge as soon as it passes MaxReply.
func ReadAll(r io.Reader) ([]byte, error) {
	// Parts are joined once at the end: growing one buffer would copy a large reply several times.
	var parts [][]byte
	total := 0
	for size := 2 << 10; ; size = min(size*4, 1<<20) {
		part := make([]byte, size)
		n, err := fill(r, part)
		parts, total = append(parts, part[:n]), total+n
		switch {
		case total > MaxReply:
			return nil, ErrTooLarge
		case errors.Is(err, io.EOF) && len(parts) == 1:
			return parts[0], nil
		case errors.Is(err, io.EOF):
			return slices.Concat(parts...), nil
		case err != nil:
			return nil, err
		}
	}
}

// fill is io.ReadFull, but for keeping a source's own io.ErrUnexpectedEOF apart from its clean end.
func fill(r io.Reader, part []byte) (n int, err error) {
	for n < len(part) && err == nil {
		var more int
		more, err = r.Read(part[n:])
		n += more
	}
	return n, err
}
