package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/ledger"
	"remit.dev/remit/internal/link"
	"remit.dev/remit/internal/record"
	"remit.dev/remit/internal/resolution"
	"remit.dev/remit/internal/secret"
)

// sessions serves runners. A runner never names a task: its pod's token decides the one task of which it
// can learn and report.
type sessions struct {
	*cluster
	ledgers *ledger.Shelf
}

// session is one runner's stream.
type session struct {
	*cluster
	stream     link.Stream
	ledger     *ledger.Ledger
	start      record.Start
	namespace  string
	resolution *resolution.Resolution
	// sent are the Secret values that the runner has.
	sent secret.Values
}

func (s *sessions) serve(token string, stream link.Stream) error {
	ctx := stream.Context()
	session, err := s.identify(ctx, token)
	if err != nil {
		return err
	}
	session.stream = stream
	ready, err := stream.Recv()
	if err != nil {
		return err
	}
	assignment, err := session.ledger.Claim(ctx, session.start, ready.Resume)
	if err != nil {
		return err
	}
	session.resolution = assignment.Header.Resolution
	if ready.Resume {
		assignment = nil
	}
	return session.converse(ctx, assignment)
}

// converse answers each of the runner's messages, and speaks unasked when there is news for it.
func (s *session) converse(ctx context.Context, assignment *link.Assignment) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	ups := make(chan *link.Up)
	go func() {
		for {
			up, err := s.stream.Recv()
			if err != nil {
				hangUp(err)
				return
			}
			select {
			case ups <- up:
			case <-ctx.Done():
				return
			}
		}
	}()

	for up := new(link.Up); ; assignment = nil {
		rotated, deleted := s.secrets.Changed(), s.deleted.Next()
		progress, err := s.ledger.Append(ctx, s.start, up)
		if err != nil {
			return err
		}
		if progress.Over && progress.Stored == 0 {
			return fmt.Errorf("%w: its attempt is over", link.ErrDismissed)
		}
		err = s.stream.Send(&link.Down{
			Assignment: assignment, Stored: progress.Stored, Cancel: progress.Cancelled,
			Secrets: s.changedSecrets(), Withdrawn: s.withdrawn(ctx),
		})
		if err != nil || progress.Over {
			return errors.Join(err, fmt.Errorf("%w: its task has ended", link.ErrDismissed))
		}

		up = new(link.Up)
		select {
		case up = <-ups:
		case <-progress.Changed:
		case <-rotated:
		case <-deleted:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// changedSecrets returns the run's Secret values, unless the runner has them. One that is gone is left
// out, and the calls that need it fail.
func (s *session) changedSecrets() secret.Values {
	values := secret.Values{}
	for _, ref := range s.resolution.Secrets() {
		if v, err := s.secrets.Get(s.namespace, ref); err == nil {
			values[ref.String()] = v
		}
	}
	if s.sent != nil && maps.EqualFunc(values, s.sent, slices.Equal) {
		return nil
	}
	s.sent = values
	return values
}

func (s *session) withdrawn(ctx context.Context) (grants []link.Grant) {
	catalogue := s.catalogue(ctx, s.namespace)
	for i := range s.resolution.Capabilities {
		if name := s.resolution.Capabilities[i].Name; !catalogue.has(name, &v1alpha1.Capability{}) {
			grants = append(grants, link.Grant{Kind: link.KindCapability, Name: name})
		}
	}
	for i := range s.resolution.Executors {
		if name := s.resolution.Executors[i].Name; !catalogue.has(name, &v1alpha1.Executor{}) {
			grants = append(grants, link.Grant{Kind: link.KindExecutor, Name: name})
		}
	}
	return grants
}
