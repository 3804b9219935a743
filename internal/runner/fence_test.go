package runner

import (
	"errors"
	"fmt"
	"testing"
)

func TestFence(t *testing.T) {
	listen := func() string {
		port, err := openCanary(t.Context(), "127.0.0.1")
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("127.0.0.1:%d", port)
	}
	door := listen()
	// Nothing can listen on port 0.
	for canary, want := range map[string]error{listen(): errUnfenced, "127.0.0.1:0": nil} {
		if err := (Fence{Canary: canary}).Await(t.Context(), door); !errors.Is(err, want) {
			t.Errorf("with the canary at %s: got %v, want %v", canary, err, want)
		}
	}
}
