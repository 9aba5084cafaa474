package postgres

import (
	"context"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const unsentChats = `SELECT DISTINCT channel, account, chat FROM letters WHERE dead IS NULL`

func post(q *queries, letters []store.Letter) {
	for _, letter := range letters {
		addLetter(q, letter, nil)
	}
}

func addLetter(q *queries, l store.Letter, dead *string) {
	q.exec(`INSERT INTO letters (channel, account, chat, dead, body) VALUES ($1, $2, $3, $4, $5)`, l.To.Channel, l.To.Account, l.To.Chat, dead, body{l})
}

func chatFields(a *channel.Address) []any { return []any{&a.Channel, &a.Account, &a.Chat} }

// Unsent implements [store.Outbox].
func (s *Store) Unsent(ctx context.Context) (chats []channel.Address, err error) {
	err = s.db.read(ctx, func(q *queries) { list(q, &chats, unsentChats, nil, chatFields) })
	return chats, err
}

// Letters implements [store.Outbox].
func (s *Store) Letters(ctx context.Context, chat channel.Address) (letters []store.Letter, err error) {
	err = s.db.read(ctx, func(q *queries) {
		list(q, &letters, `SELECT body, id FROM letters WHERE channel = $1 AND account = $2 AND chat = $3 AND dead IS NULL ORDER BY id LIMIT $4`,
			args{chat.Channel, chat.Account, chat.Chat, store.Page}, func(l *store.Letter) []any { return []any{body{l}, &l.ID} })
	})
	return letters, err
}

// Sent implements [store.Outbox]. It counts even from a replica that has lost the chat, as the letter did go out.
func (s *Store) Sent(ctx context.Context, letter store.Letter) error {
	return s.db.read(ctx, func(q *queries) {
		if q.exec(`DELETE FROM letters WHERE id = $1`, letter.ID); letter.Replaces != "" {
			setValue(q, letter.Replaces, nil)
		}
	})
}

// Bury implements [store.Outbox].
func (s *Store) Bury(ctx context.Context, id int64, reason string) error {
	return s.db.write(ctx, func(q *queries) { q.exec(`UPDATE letters SET dead = $1 WHERE id = $2`, reason, id) })
}

// Dead implements [store.Outbox].
func (s *Store) Dead(ctx context.Context) (letters []store.Letter, err error) {
	err = s.db.read(ctx, func(q *queries) {
		list(q, &letters, `SELECT body, id, dead FROM letters WHERE dead IS NOT NULL ORDER BY id`, nil,
			func(l *store.Letter) []any { return []any{body{l}, &l.ID, &l.Reason} })
	})
	return letters, err
}

// Revive implements [store.Outbox].
func (s *Store) Revive(ctx context.Context, id int64) error {
	return s.db.write(ctx, func(q *queries) {
		var letter store.Letter
		q.row(`SELECT body FROM letters WHERE id = $1`, args{id}, body{&letter})
		q.flush()
		letter.Created = time.Now()
		q.exec(`UPDATE letters SET dead = NULL, body = $2 WHERE id = $1 AND dead IS NOT NULL`, id, body{letter})
	})
}
