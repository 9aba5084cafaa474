package postgres

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/internal/backoff"
)

const (
	beatsPerPatience = 8
	// settling is how many beats in a row a replica needs before it judges others, who may be coming back from the same outage.
	settling = 3
	// silent is true of a replica that has outlasted the patience in $2. Only the server's clock counts.
	silent = `seen < now() - make_interval(secs => $2)`
)

// membership is this process as one of the replicas.
type membership struct {
	name     string
	patience time.Duration

	joining sync.Mutex
	stop    context.CancelFunc // nil until it has joined
	log     *slog.Logger
	working sync.WaitGroup

	mu        sync.Mutex
	holds     map[string]*hold
	sureUntil time.Time     // no other replica can have taken a hold before then
	doubts    int           // counts the connections that were lost
	confirmed chan struct{} // closed and replaced at each beat
	cutOff    *time.Timer
}

// Join implements [store.Shared].
func (s *Store) Join(ctx context.Context, log *slog.Logger) (replica string, err error) {
	s.joining.Lock()
	defer s.joining.Unlock()
	if s.stop != nil {
		return s.name, nil
	}
	var heard int64
	err = s.db.read(ctx, func(q *queries) {
		q.row(`SELECT max(id) FROM news`, nil, &heard)
		q.exec(`INSERT INTO replicas VALUES ($1, now()) ON CONFLICT DO NOTHING`, s.name)
	})
	if err != nil {
		return "", err
	}
	s.log = cmp.Or(log, slog.Default())
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.cutOff = time.AfterFunc(s.patience*3/4, s.loseUnfenced)
	s.working.Go(func() { s.keepBeating(ctx) })
	s.working.Go(func() { s.keepPublishing(ctx) })
	s.working.Go(func() { s.keepListening(ctx, heard) })
	return s.name, nil
}

func (s *Store) leave() {
	s.joining.Lock()
	defer s.joining.Unlock()
	if s.stop == nil {
		return
	}
	s.stop()
	s.working.Wait()
	s.cutOff.Stop()
	s.lose(func(*hold) bool { return true })
	s.Publish(gapTopic, nil)
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = s.db.try(ctx, 0, func(q *queries) { // or else the others find out by waiting
		q.exec(`DELETE FROM replicas WHERE name = $1`, s.name)
		s.sendNews(q, s.takeNews())
	})
}

// Replicas implements [store.Shared].
func (s *Store) Replicas(ctx context.Context) (names []string, err error) {
	err = s.db.read(ctx, func(q *queries) { list(q, &names, `SELECT name FROM replicas ORDER BY name`, nil, itself) })
	return names, err
}

// keepBeating has a connection of its own, so that a busy replica is not taken for dead.
func (s *Store) keepBeating(ctx context.Context) {
	var conn *connection
	defer func() { conn.close() }()
	interval, inARow, away := s.patience/beatsPerPatience, 0, false
	for pause := time.Duration(0); backoff.Sleep(ctx, pause); {
		attempt, cancel := context.WithTimeout(ctx, s.patience/2)
		var err error
		if conn == nil {
			conn, err = connect(attempt, s.db.config)
		}
		if err == nil {
			err = s.beat(attempt, conn)
		}
		if inARow++; err == nil && inARow >= settling {
			err = s.reap(attempt, conn)
		}
		switch cancel(); {
		case err == nil:
			if pause = interval; away {
				s.log.Info("the database is back")
			}
		case ctx.Err() == nil:
			if !away {
				s.log.Warn("the database cannot be reached; trying again", "error", explain(err))
			}
			conn.close()
			s.db.lost()
			conn, inARow, pause = nil, 0, interval/4
		}
		away = err != nil
	}
}

// beat says that this replica lives, and squares its holds with the server's. They
// differ after it was taken for dead, and after a taking or a release that failed halfway.
func (s *Store) beat(ctx context.Context, conn *connection) error {
	began, stored := time.Now(), map[int64]string{}
	before, doubts := s.tokens()
	var known bool
	_, err := conn.run(ctx, func(q *queries) {
		q.row(`UPDATE replicas SET seen = now() WHERE name = $1 RETURNING true`, args{s.name}, &known)
		q.exec(`INSERT INTO replicas VALUES ($1, now()) ON CONFLICT DO NOTHING`, s.name)
		var token int64
		var name string
		q.rows(`SELECT token, name FROM holds WHERE replica = $1`, args{s.name}, func() { stored[token] = name }, &token, &name)
	})
	if err != nil {
		return err
	}
	if !known {
		s.log.Warn("this replica was silent for too long, and the others have taken over its work", "replica", s.name)
	}
	s.lose(func(h *hold) bool { return before[h.token] && stored[h.token] == "" })
	s.confirm(began, doubts)
	now, _ := s.tokens()
	_, err = conn.run(ctx, func(q *queries) {
		for token, name := range stored {
			if _, ours := now[token]; !ours {
				q.exec(abandonHold, name, token)
			}
		}
	})
	return err
}

// reap frees the holds of replicas that have gone silent. It first ends their connections, which may have locks.
func (s *Store) reap(ctx context.Context, conn *connection) error {
	var dead []string
	_, err := conn.run(ctx, func(q *queries) {
		list(q, &dead, `SELECT name FROM replicas WHERE name <> $1 AND `+silent, args{s.name, s.patience.Seconds()}, itself)
		q.exec(`DELETE FROM news WHERE id IN (SELECT id FROM news WHERE at < now() - make_interval(secs => $1) LIMIT 5000 FOR UPDATE SKIP LOCKED)`, keepNews.Seconds())
	})
	for _, name := range dead {
		var reaped bool
		_, failed := conn.run(ctx, func(q *queries) {
			q.exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND usename = current_user`, appPrefix+name)
			q.row(`DELETE FROM replicas WHERE name = (SELECT name FROM replicas WHERE name = $1 AND `+silent+` FOR UPDATE SKIP LOCKED) RETURNING true`,
				args{name, s.patience.Seconds()}, &reaped)
		})
		if err = errors.Join(err, failed); reaped && failed == nil {
			s.log.Warn("a replica has gone silent, and the others take over its work", "replica", name)
			s.Publish(gapTopic, nil)
		}
	}
	return err
}

// tokens has those of all holds, with true for each that the server has granted.
func (s *Store) tokens() (granted map[int64]bool, doubts int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	granted = make(map[int64]bool, len(s.holds))
	for _, h := range s.holds {
		granted[h.token] = h.granted
	}
	return granted, s.doubts
}

// confirm keeps a quarter of the patience as a margin for clocks.
func (s *Store) confirm(began time.Time, doubts int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	until := began.Add(s.patience * 3 / 4)
	if s.cutOff.Reset(time.Until(until)); doubts == s.doubts {
		s.sureUntil = until
	}
	close(s.confirmed)
	s.confirmed = make(chan struct{})
}

// doubt has checks wait for the next beat, as a server that has crashed forgets the newest holds.
func (s *Store) doubt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sureUntil, s.doubts = time.Time{}, s.doubts+1
}
