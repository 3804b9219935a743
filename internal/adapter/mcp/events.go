package mcp

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"sync"
	"time"

	"remit.dev/remit/internal/adapter"
)

const (
	// defaultRetry is the wait before a stream is resumed, unless the server names one, and minRetry the least.
	defaultRetry = 250 * time.Millisecond
	minRetry     = 10 * time.Millisecond
)

// readers spares a small call the cost of a buffer that suits a large one.
var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// events reads server-sent events, and keeps what is needed to resume them.
type events struct {
	lastID string
	retry  time.Duration
}

// read gives take the data of each message event, and returns nil only when take has had enough.
func (e *events) read(body io.Reader, take func(data []byte) bool) error {
	var data []byte
	id, wanted := e.lastID, true
	lines, _ := readers.Get().(*bufio.Reader)
	lines.Reset(body)
	defer readers.Put(lines)
	for {
		line, err := readLine(lines, adapter.MaxReply-len(data))
		if err != nil {
			return err
		}
		if line = bytes.TrimRight(line, "\r\n"); len(line) == 0 {
			// An event that was cut off must come again, so its ID counts only now.
			e.lastID = id
			if wanted && len(data) > 0 && take(data) {
				return nil
			}
			data, wanted = nil, true
			continue
		}
		field, text, _ := bytes.Cut(line, []byte(":"))
		switch text = bytes.TrimPrefix(text, []byte(" ")); string(field) {
		case "data":
			if data == nil {
				data = text
			} else {
				data = append(append(data, '\n'), text...)
			}
		case "event":
			wanted = len(text) == 0 || string(text) == "message"
		case "id":
			id = string(text)
		case "retry":
			if ms, err := strconv.ParseUint(string(text), 10, 31); err == nil {
				e.retry = max(time.Duration(ms)*time.Millisecond, minRetry)
			}
		}
	}
}
