package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/clawkit-go/openclaw/internal/backoff"
)

const (
	bell = "clawkit_news"
	// newsPause spaces out a replica's writes, so that news costs little however busy it is.
	newsPause = 20 * time.Millisecond
	keepNews  = time.Minute
	maxUnsent = 32 << 20
	// gapTopic tells every subscriber, its sender's too, that news may be missing.
	gapTopic = ""
)

// bulletin is this replica's side of the news.
type bulletin struct {
	written chan struct{}

	newsMu      sync.Mutex
	unsent      []byte // topics and bodies, each after its length
	subscribers []*subscriber
}

type subscriber struct {
	topic string
	hear  func([]byte)
}

// edition is news that is written together.
type edition struct {
	token int64
	body  []byte
}

// Publish implements [store.News]. While the server is away, up to 32 MiB wait.
func (s *Store) Publish(topic string, body []byte) {
	s.newsMu.Lock()
	defer s.newsMu.Unlock()
	if len(s.unsent) > maxUnsent {
		s.unsent = appendPart(appendPart(nil, []byte(gapTopic)), nil)
	}
	s.unsent = appendPart(appendPart(s.unsent, []byte(topic)), body)
	select {
	case s.written <- struct{}{}:
	default:
	}
}

func appendPart(all, part []byte) []byte {
	return append(binary.AppendUvarint(all, uint64(len(part))), part...)
}

func cutPart(all []byte) (part, rest []byte) {
	size, n := binary.Uvarint(all)
	if n <= 0 || size > uint64(len(all)-n) {
		return nil, nil
	}
	return all[n:][:size:size], all[n:][size:]
}

// Subscribe implements [store.News].
func (s *Store) Subscribe(topic string, hear func(body []byte)) (stop func()) {
	one := &subscriber{topic, hear}
	s.newsMu.Lock()
	defer s.newsMu.Unlock()
	s.subscribers = append(slices.Clip(s.subscribers), one)
	return func() {
		s.newsMu.Lock()
		defer s.newsMu.Unlock()
		s.subscribers = slices.DeleteFunc(slices.Clone(s.subscribers), func(other *subscriber) bool { return other == one })
	}
}

func (s *Store) takeNews() edition {
	s.newsMu.Lock()
	defer s.newsMu.Unlock()
	body := s.unsent
	s.unsent = nil
	return edition{newToken(), body}
}

// sendNews is never part of another commit, as a NOTIFY makes commits take turns.
func (s *Store) sendNews(q *queries, e edition) {
	q.lock(newsLock) // so that ids are committed in their order
	q.exec(`INSERT INTO news (replica, token, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, s.name, e.token, e.body)
	q.exec(`NOTIFY ` + bell)
}

func (s *Store) keepPublishing(ctx context.Context) {
	for {
		select {
		case <-s.written:
		case <-ctx.Done():
			return
		}
		e := s.takeNews()
		for len(e.body) > 0 && s.db.read(ctx, func(q *queries) { s.sendNews(q, e) }) != nil {
			if !backoff.Sleep(ctx, retryPause) {
				s.newsMu.Lock()
				s.unsent = append(e.body, s.unsent...) // for leave
				s.newsMu.Unlock()
				return
			}
		}
		backoff.Sleep(ctx, newsPause)
	}
}

// keepListening goes on, after an outage, from the last news that it heard.
func (s *Store) keepListening(ctx context.Context, heard int64) {
	var rung bool
	config, read := s.db.config.Copy(), time.Now()
	config.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) { rung = true }
	for pause := time.Duration(0); backoff.Sleep(ctx, pause); pause = retryPause {
		conn, err := connect(ctx, config)
		if err != nil {
			continue // the beat reports it
		}
		for err = conn.Exec(ctx, `LISTEN `+bell).Close(); err == nil; {
			rung = false
			if err = s.readNews(ctx, conn, &heard); err != nil {
				break
			}
			if time.Since(read) > keepNews {
				s.tell(gapTopic, nil)
			}
			if read = time.Now(); !rung {
				err = s.awaitBell(ctx, conn)
			}
		}
		if conn.close(); ctx.Err() == nil {
			s.db.lost()
		}
	}
}

// awaitBell also returns after a silence, which may be that of a dead connection.
func (s *Store) awaitBell(ctx context.Context, conn *connection) error {
	quiet, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	if err := conn.WaitForNotification(quiet); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return ctx.Err()
}

func (s *Store) readNews(ctx context.Context, conn *connection, heard *int64) error {
	type row struct {
		id      int64
		replica string
		body    []byte
	}
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	_, err := conn.run(ctx, func(q *queries) {
		each(q, `SELECT id, replica, body FROM news WHERE id > $1 ORDER BY id`, args{*heard}, func(r *row) []any { return []any{&r.id, &r.replica, &r.body} }, func(r *row) {
			*heard = r.id
			for rest := r.body; len(rest) > 0; {
				var topic, body []byte
				topic, rest = cutPart(rest)
				if body, rest = cutPart(rest); string(topic) == gapTopic {
					s.tell(gapTopic, nil)
				} else if r.replica != s.name {
					s.tell(string(topic), body)
				}
			}
		})
	})
	return err
}

func (s *Store) tell(topic string, body []byte) {
	s.newsMu.Lock()
	subscribers := s.subscribers
	s.newsMu.Unlock()
	for _, one := range subscribers {
		if topic == one.topic || topic == gapTopic {
			one.hear(body)
		}
	}
}
