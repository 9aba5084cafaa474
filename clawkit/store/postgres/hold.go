package postgres

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// How the names of holds begin.
const (
	sessionHold = "session "
	chatHold    = "chat "
	namedHold   = "name "
)

const (
	releaseHold = `DELETE FROM holds WHERE name = $1 AND token = $2 AND replica IS NOT NULL`
	abandonHold = `UPDATE holds SET replica = NULL WHERE name = $1 AND token = $2`
	// unsynced spares a hold the wait for the disk. The first commit that is made under it syncs it too.
	unsynced = `SELECT set_config('synchronous_commit', 'off', true)`
)

type hold struct {
	store     *Store
	name      string
	token     int64
	inherited bool
	granted   bool // guarded by the store's mu
	ctx       context.Context
	cancel    context.CancelCauseFunc
	ending    sync.Once
}

// Hold implements [store.Shared].
func (s *Store) Hold(ctx context.Context, name string) (store.Hold, error) {
	return s.hold(ctx, namedHold+name)
}

// HoldChat implements [store.Shared].
func (s *Store) HoldChat(ctx context.Context, chat channel.Address) (store.Hold, error) {
	return s.hold(ctx, holdOfChat(chat))
}

func holdOfChat(chat channel.Address) string {
	return chatHold + chat.Channel + "\n" + chat.Account + "\n" + chat.Chat
}

func (s *Store) hold(ctx context.Context, name string) (store.Hold, error) {
	h, err := s.take(ctx, name, func(*queries) {})
	if err != nil {
		return nil, err
	}
	return h, nil
}

// take runs then in the same round trip.
func (s *Store) take(ctx context.Context, name string, then func(*queries)) (*hold, error) {
	if _, err := s.Join(ctx, nil); err != nil {
		return nil, err
	}
	h := &hold{store: s, name: name, token: newToken()}
	h.ctx, h.cancel = context.WithCancelCause(context.Background())
	s.mu.Lock()
	taken := s.holds[name] != nil
	if !taken {
		s.holds[name] = h
	}
	s.mu.Unlock()
	if taken {
		return nil, store.ErrClaimed
	}
	var fresh bool
	err := s.db.read(ctx, func(q *queries) {
		if fresh, h.inherited = false, false; !strings.HasPrefix(name, namedHold) {
			q.exec(unsynced)
		}
		q.exec(`INSERT INTO replicas SELECT $1, now() WHERE NOT EXISTS (SELECT FROM replicas WHERE name = $1) ON CONFLICT DO NOTHING`, s.name)
		q.row(`UPDATE holds SET replica = $2, token = $3 WHERE name = $1 AND (replica IS NULL OR replica = $2) RETURNING true`, args{name, s.name, h.token}, &h.inherited)
		q.row(`INSERT INTO holds VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING true`, args{name, s.name, h.token}, &fresh)
		then(q)
	})
	if err == nil && !fresh && !h.inherited {
		err = store.ErrClaimed
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.granted = err == nil; err != nil {
		s.forget(h)
		return nil, err
	}
	return h, nil
}

// forget needs mu.
func (s *Store) forget(h *hold) {
	if h.cancel(store.ErrClaimLost); s.holds[h.name] == h {
		delete(s.holds, h.name)
	}
}

// lose ends holds in this process. The next beat frees any of them that the server still has.
func (s *Store) lose(lost func(*hold) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.holds {
		if h.granted && lost(h) {
			s.forget(h)
		}
	}
}

// loseUnfenced is for a replica that is cut off. Its runs go on, since a commit is all that counts of them.
func (s *Store) loseUnfenced() {
	s.lose(func(h *hold) bool { return !strings.HasPrefix(h.name, sessionHold) })
}

func (h *hold) Context() context.Context { return h.ctx }

func (h *hold) Inherited() bool { return h.inherited }

func (h *hold) Check(ctx context.Context) error {
	for s := h.store; ; {
		s.mu.Lock()
		sure, confirmed := time.Now().Before(s.sureUntil), s.confirmed
		s.mu.Unlock()
		if h.ctx.Err() != nil {
			return store.ErrClaimLost
		} else if sure {
			return nil
		}
		select {
		case <-confirmed:
		case <-h.ctx.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (h *hold) Release() { h.end(releaseHold) }

func (h *hold) Abandon() { h.end(abandonHold) }

// end makes one attempt, and leaves a failure to the next beat.
func (h *hold) end(statement string) {
	h.ending.Do(func() {
		s, stood := h.store, h.ctx.Err() == nil
		if h.cancel(store.ErrClaimLost); stood {
			ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
			defer cancel()
			_, _ = s.db.try(ctx, 0, func(q *queries) {
				q.exec(unsynced)
				q.exec(statement, h.name, h.token)
			})
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forget(h)
	})
}

// Unattended implements [store.Shared].
func (s *Store) Unattended(ctx context.Context) (sessions []string, chats []channel.Address, err error) {
	const unheld = `NOT EXISTS (SELECT FROM holds WHERE replica IS NOT NULL AND name = $1 || `
	err = s.db.read(ctx, func(q *queries) {
		list(q, &sessions, `SELECT session FROM (SELECT session, min(id) FROM inputs WHERE state = $2 GROUP BY session) AS pending WHERE `+unheld+`session) ORDER BY min`,
			args{sessionHold, waiting}, itself)
		list(q, &chats, `SELECT * FROM (`+unsentChats+`) AS unsent WHERE `+unheld+`channel || $2 || account || $2 || chat)`, args{chatHold, "\n"}, chatFields)
	})
	return sessions, chats, err
}
