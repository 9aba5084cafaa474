package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	callColumns = `at, day, agent, session, sender, model, input, output, cache_read, cache_write, cost, estimated`
	// These two give the same totals, of calls and of sums.
	totalOfCalls = `count(*), ` + totalOfUsage + `, count(*) - count(cost), count(*) FILTER (WHERE estimated) FROM calls`
	totalOfSums  = `sum(calls)::bigint, ` + totalOfUsage + `, sum(unpriced)::bigint, sum(estimated)::bigint FROM sums`
	totalOfUsage = `sum(input)::bigint, sum(output)::bigint, sum(cache_read)::bigint, sum(cache_write)::bigint, coalesce(sum(cost), 0)`
)

func addCall(q *queries, c store.Call) {
	q.exec(`INSERT INTO calls (`+callColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`, c.Time.UnixMilli(),
		c.Day, c.Agent, c.Session, c.Sender, c.Model, c.Usage.Input, c.Usage.Output, c.Usage.CacheRead, c.Usage.CacheWrite, c.Cost, c.Estimated)
}

func addToSums(q *queries, c store.Call) {
	var t store.Total
	t.Add(c)
	q.exec(`INSERT INTO sums AS s VALUES ($1, $2, $3, pg_backend_pid() % 16, 1, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (day, agent, model, part) DO UPDATE SET calls = s.calls + 1, input = s.input + $4, output = s.output + $5,
		cache_read = s.cache_read + $6, cache_write = s.cache_write + $7, cost = s.cost + $8, unpriced = s.unpriced + $9, estimated = s.estimated + $10`,
		c.Day, c.Agent, c.Model, t.Usage.Input, t.Usage.Output, t.Usage.CacheRead, t.Usage.CacheWrite, t.Cost, t.Unpriced, t.Estimated)
}

// Spending implements [store.Ledger]. Only a query about senders or sessions reads single calls.
func (s *Store) Spending(ctx context.Context, query store.Query) (totals []store.Total, err error) {
	key, source := `''::bytea`, totalOfSums
	if slices.Contains([]store.Dimension{store.ByDay, store.ByAgent, store.BySession, store.BySender, store.ByModel}, query.By) {
		key = string(query.By)
	}
	if query.Session+query.Sender != "" || query.By == store.BySession || query.By == store.BySender {
		source = totalOfCalls
	}
	where, values := ` WHERE day >= $1 AND day <= $2`, args{query.Since, cmp.Or(query.Until, "9999")}
	for _, filter := range [][2]string{{"agent", query.Agent}, {"session", query.Session}, {"sender", query.Sender}} {
		if filter[1] != "" {
			values = append(values, filter[1])
			where += fmt.Sprintf(" AND %s = $%d", filter[0], len(values))
		}
	}
	err = s.db.read(ctx, func(q *queries) {
		list(q, &totals, `SELECT `+key+`, `+source+where+` GROUP BY 1 ORDER BY 1`, values, func(t *store.Total) []any {
			return []any{&t.Key, &t.Calls, &t.Usage.Input, &t.Usage.Output, &t.Usage.CacheRead, &t.Usage.CacheWrite, &t.Cost, &t.Unpriced, &t.Estimated}
		})
	})
	return totals, err
}
