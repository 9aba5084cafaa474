package postgres

import (
	"context"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

const whereSender = ` WHERE channel = $1 AND account = $2 AND sender = $3`

// Pairing implements [store.Pairings].
func (s *Store) Pairing(ctx context.Context, who store.Sender) (p store.Pairing, err error) {
	err = s.db.read(ctx, func(q *queries) {
		q.row(`SELECT body FROM pairings`+whereSender, args{who.Channel, who.Account, who.ID}, body{&p})
	})
	return p, err
}

// Pairings implements [store.Pairings].
func (s *Store) Pairings(ctx context.Context) (all []store.Pairing, err error) {
	err = s.db.read(ctx, func(q *queries) { list(q, &all, `SELECT body FROM pairings ORDER BY at`, nil, pairingFields) })
	return all, err
}

func pairingFields(p *store.Pairing) []any { return []any{body{p}} }

// SavePairing implements [store.Pairings].
func (s *Store) SavePairing(ctx context.Context, p store.Pairing) error {
	return s.db.write(ctx, func(q *queries) { savePairing(q, p) })
}

func savePairing(q *queries, p store.Pairing) {
	q.exec(`INSERT INTO pairings VALUES ($1, $2, $3, $4, $5) ON CONFLICT (channel, account, sender) DO UPDATE SET at = $4, body = $5`,
		p.Channel, p.Account, p.ID, p.Requested.UnixNano(), body{p})
}

// DeletePairing implements [store.Pairings].
func (s *Store) DeletePairing(ctx context.Context, who store.Sender) error {
	return s.db.write(ctx, func(q *queries) { q.exec(`DELETE FROM pairings`+whereSender, who.Channel, who.Account, who.ID) })
}
