package sqlite

import (
	"cmp"
	"context"
	"math"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

func recordCalls(q *queries, calls []store.Call) {
	for _, c := range calls {
		q.exec(`INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, c.Time.UnixMilli(), c.Day, c.Agent, c.Session, c.Sender, c.Model,
			c.Usage.Input, c.Usage.Output, c.Usage.CacheRead, c.Usage.CacheWrite, c.Cost, c.Estimated)
	}
}

// Spending implements [store.Ledger].
func (s *Store) Spending(ctx context.Context, query store.Query) (totals []store.Total, err error) {
	// Where an int has 32 bits, a sum that outgrew it would fail the query, and with it every cap.
	const sums = `SELECT CASE ?5 WHEN 'day' THEN day WHEN 'agent' THEN agent WHEN 'session' THEN session
			WHEN 'sender' THEN sender WHEN 'model' THEN model ELSE '' END AS key,
		count(*), min(sum(input), ?7), min(sum(output), ?7), min(sum(cache_read), ?7), min(sum(cache_write), ?7),
		total(cost), count(*) - count(cost), sum(estimated)
		FROM calls WHERE day >= ?1 AND day <= ?6 AND ?2 IN ('', agent) AND ?3 IN ('', session) AND `
	// A cap for each guest asks by sender, and must not read everyone's calls for each.
	sender := `?4 = ''`
	if query.Sender != "" {
		sender = `sender = ?4`
	}
	err = s.db.read(ctx, func(q *queries) {
		totals = list(q, sums+sender+` GROUP BY key ORDER BY key`, args{query.Since, query.Agent, query.Session, query.Sender, string(query.By), cmp.Or(query.Until, "9999"), math.MaxInt},
			func(t *store.Total) []any {
				return []any{&t.Key, &t.Calls, &t.Usage.Input, &t.Usage.Output, &t.Usage.CacheRead, &t.Usage.CacheWrite, &t.Cost, &t.Unpriced, &t.Estimated}
			})
	})
	return totals, err
}
