//go:build unix

package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
	"github.com/clawkit-go/openclaw/clawkit/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, url string, patience time.Duration) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, Options{Patience: patience})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatal("never: " + what)
		}
	}
}

// line is a replica's way to the server, on which things can go wrong.
type line struct {
	cut        atomic.Bool
	dropAnswer atomic.Bool // to the next commit of a session
}

type lineConn struct {
	net.Conn
	line *line
	deaf atomic.Bool
}

var errCut = errors.New("the line is cut")

func (c *lineConn) Write(p []byte) (int, error) {
	if c.line.cut.Load() {
		return 0, errCut
	}
	if bytes.Contains(p, []byte("unheard")) && c.line.dropAnswer.CompareAndSwap(true, false) {
		c.deaf.Store(true)
	}
	return c.Conn.Write(p)
}

func (c *lineConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.deaf.Load() {
		return 0, errCut
	}
	return n, err
}

func lineOf(s *Store) *line {
	l, dial := new(line), s.db.config.DialFunc
	s.db.config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &lineConn{Conn: conn, line: l}, nil
	}
	s.db.pool.Reset()
	return l
}

func answer(text string) store.Change {
	return store.Change{Letters: []store.Letter{{Outbound: channel.Outbound{Text: text}}}}
}

func BenchmarkTurn(b *testing.B) {
	storetest.Benchmark(b, openAt(b, postgrestest.Start(b, "fsync=on").Database(b), 0))
}

func TestOnARealServer(t *testing.T) {
	server := postgrestest.Start(t, "synchronous_commit=off")
	t.Run("Conformance", func(t *testing.T) {
		open := func(t *testing.T) store.Store { return openAt(t, server.Database(t), 0) }
		storetest.Run(t, open)
		storetest.RunPortable(t, open)
	})
	for name, test := range map[string]func(*testing.T, string){
		"EveryCommitIsSynced":               everyCommitIsSynced,
		"KeysMayHoldAnyByte":                keysMayHoldAnyByte,
		"ReplicaThatIsCutOffCannotCommit":   replicaThatIsCutOffCannotCommit,
		"CommitThatWasNotHeardCountsOnce":   commitThatWasNotHeardCountsOnce,
		"InputsAppearInTheOrderOfTheirIDs":  inputsAppearInOrder,
		"LoadRefusesARunningReplica":        loadRefusesARunningReplica,
		"MigrationIsAllOrNothing":           migrationIsAllOrNothing,
		"ErrorsHaveARemedyAndNoPassword":    errorsHaveARemedyAndNoPassword,
		"ReplicasThatStartTogetherAllStart": replicasStartTogether,
	} {
		t.Run(name, func(t *testing.T) { test(t, server.Database(t)) })
	}
	t.Run("RestartLosesNoClaimAndNoNews", func(t *testing.T) { restartLosesNothing(t, server) })
}

func TestAServerThatRestartsIsWaitedForInAnyLanguage(t *testing.T) {
	if !passes(&pgconn.PgError{Severity: "ВАЖНО", SeverityUnlocalized: "FATAL", Code: "57P03"}) {
		t.Error("it is not")
	}
}

func everyCommitIsSynced(t *testing.T, url string) {
	s := openAt(t, url, 0)
	claim, err := s.Claim(t.Context(), "s") // which is not synced, and must not leave its connection so
	must(t, err)
	claim.Release()
	var setting string
	must(t, s.db.read(t.Context(), func(q *queries) { q.row(`SHOW synchronous_commit`, nil, &setting) }))
	if setting != "on" {
		t.Errorf("synchronous_commit = %s", setting)
	}
}

func keysMayHoldAnyByte(t *testing.T, url string) {
	s, odd := openAt(t, url, 0), "\x00\xff\\x'"
	var long string
	for range 1000 {
		long += fmt.Sprint(newToken())
	}
	arrival := store.Arrival{Key: odd + long, Session: odd, Input: &store.Input{}, Letters: []store.Letter{{Outbound: channel.Outbound{To: channel.Address{Chat: odd}}}}}
	receipts, err := s.Accept(t.Context(), arrival, arrival)
	must(t, err)
	sessions, chats, err := s.Unattended(t.Context())
	if err != nil || receipts[1].ID != 0 || !slices.Equal(sessions, []string{odd}) || len(chats) != 1 || chats[0].Chat != odd {
		t.Errorf("got %v, %q, %q, %v", receipts, sessions, chats, err)
	}
}

func replicaThatIsCutOffCannotCommit(t *testing.T, url string) {
	ctx, a, b := t.Context(), openAt(t, url, time.Second), openAt(t, url, time.Second)
	line := lineOf(a)
	_, err := a.Accept(ctx, store.Arrival{Session: "s", Input: &store.Input{}})
	must(t, err)
	stale, err := a.Claim(ctx, "s")
	must(t, err)
	account, err := a.Hold(ctx, "account")
	must(t, err)
	if _, err := b.Claim(ctx, "s"); !errors.Is(err, store.ErrClaimed) {
		t.Fatalf("a second claim returned %v", err)
	}
	if sessions, _, err := b.Unattended(ctx); len(sessions) != 0 || err != nil {
		t.Fatalf("unattended: %v, %v", sessions, err)
	}

	line.cut.Store(true)
	var fresh store.Claim
	eventually(t, "the session is taken over", func() bool { fresh, err = b.Claim(ctx, "s"); return err == nil })
	if !fresh.(store.Hold).Inherited() || account.Check(ctx) == nil {
		t.Error("the claim is not inherited, or the replica that is cut off still counts on its account")
	}
	a.stop() // as if it were paused, so that only the server can refuse
	a.working.Wait()
	line.cut.Store(false)
	if err := stale.Commit(ctx, answer("stale")); !errors.Is(err, store.ErrClaimLost) {
		t.Errorf("the stale commit returned %v", err)
	}
	stale.Release()
	must(t, fresh.Commit(ctx, answer("fresh")))
	if letters, _ := b.Letters(ctx, channel.Address{}); len(letters) != 1 || letters[0].Text != "fresh" {
		t.Errorf("letters: %v", letters)
	}
}

func commitThatWasNotHeardCountsOnce(t *testing.T, url string) {
	s := openAt(t, url, 0)
	line := lineOf(s)
	claim, err := s.Claim(t.Context(), "s")
	must(t, err)
	line.dropAnswer.Store(true)
	must(t, claim.Commit(t.Context(), answer("unheard")))
	must(t, claim.Commit(t.Context(), answer("next")))
	if health, _ := s.Health(t.Context()); health.Unsent != 2 || line.dropAnswer.Load() {
		t.Errorf("%d letters wait", health.Unsent)
	}
}

// A worker that has seen an input must never find an earlier one.
func inputsAppearInOrder(t *testing.T, url string) {
	const writers, each = 6, 30
	a, b := openAt(t, url, 0), openAt(t, url, 0)
	var writing sync.WaitGroup
	defer writing.Wait()
	for range writers {
		writing.Go(func() {
			for range each {
				if _, err := a.Accept(t.Context(), store.Arrival{Session: "s", Input: &store.Input{}}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	claim, err := b.Claim(t.Context(), "s")
	must(t, err)
	for last, seen := int64(0), 0; seen < writers*each && !t.Failed(); {
		inputs, err := claim.Inputs(t.Context())
		must(t, err)
		var change store.Change
		for _, in := range inputs {
			if in.ID < last {
				t.Errorf("input %d came after %d", in.ID, last)
			}
			last, seen, change.Consumed = in.ID, seen+1, append(change.Consumed, in.ID)
		}
		must(t, claim.Commit(t.Context(), change))
	}
}

func loadRefusesARunningReplica(t *testing.T, url string) {
	running, restoring := openAt(t, url, 0), openAt(t, url, 0)
	nothing := func(func(store.Record, error) bool) {}
	must(t, restoring.Load(t.Context(), nothing))
	_, err := running.Join(t.Context(), nil)
	must(t, err)
	if err := restoring.Load(t.Context(), nothing); !errors.Is(err, store.ErrInUse) {
		t.Errorf("Load returned %v", err)
	}
	must(t, running.Close())
	must(t, restoring.Load(t.Context(), nothing))
}

func migrationIsAllOrNothing(t *testing.T, url string) {
	s, scripts := openAt(t, url, 0), fstest.MapFS{}
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	for _, name := range names {
		text, _ := migrations.ReadFile(name)
		scripts[name] = &fstest.MapFile{Data: text}
	}
	const next = "ALTER TABLE inputs ADD COLUMN extra text;"
	scripts["migrations/999_next.sql"] = &fstest.MapFile{Data: []byte(next + "SELECT 1/0;")}
	if err := migrate(t.Context(), s.db, scripts); err == nil {
		t.Fatal("a broken migration passed")
	}
	openAt(t, url, 0)
	scripts["migrations/999_next.sql"].Data = []byte(next)
	must(t, migrate(t.Context(), s.db, scripts))
	if _, err := Open(t.Context(), url, Options{}); !errors.Is(err, ErrNewer) {
		t.Errorf("Open returned %v", err)
	}
}

func errorsHaveARemedyAndNoPassword(t *testing.T, url string) {
	const secret = postgrestest.Password
	for bad, remedy := range map[string]string{
		strings.Replace(url, secret, secret+"x", 1):    "check the user and password",
		strings.Replace(url, "@/test", "@/missing", 1): "create the database",
		url + "-elsewhere":                             "check that the server runs",
		url + "&connect_timeout=" + secret:             "cannot be used",
		strings.Replace(url, secret, "1/"+secret, 1):   "%-escapes",
		strings.Replace(url, secret, "%zz"+secret, 1):  "%-escapes",
		strings.Replace(url, secret, "x@"+secret, 1):   "; ",
		"tester:" + secret:                             "postgres://user",
	} {
		if _, err := Open(t.Context(), bad, Options{}); err == nil || !strings.Contains(err.Error(), remedy) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func replicasStartTogether(t *testing.T, url string) {
	var starting sync.WaitGroup
	for range 4 {
		starting.Go(func() {
			s, err := Open(t.Context(), url, Options{})
			if err != nil || s.Close() != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
}

func restartLosesNothing(t *testing.T, server *postgrestest.Server) {
	ctx, url := t.Context(), server.Database(t)
	a, b := openAt(t, url, 0), openAt(t, url, 0)
	heard := make(chan string, 8)
	b.Subscribe("topic", func(body []byte) { heard <- string(body) })
	a.Subscribe("topic", func(body []byte) { heard <- "its own" })
	_, err := b.Join(ctx, nil)
	must(t, err)
	claim, err := a.Claim(ctx, "s")
	must(t, err)
	must(t, claim.Commit(ctx, answer("before")))

	server.Stop()
	large := strings.Repeat("far more than a NOTIFY holds ", 10_000)
	a.Publish("other", []byte("unasked"))
	a.Publish("topic", []byte(large))
	a.Publish("topic", []byte("second"))
	committed := make(chan error)
	go func() { committed <- claim.Commit(ctx, answer("during")) }()
	server.Resume()
	must(t, <-committed)
	if first, second := <-heard, <-heard; first != large || second != "second" {
		t.Errorf("heard %.20q and %.20q", first, second)
	}
	if health, err := b.Health(ctx); health.Unsent != 2 {
		t.Errorf("%d letters wait: %v", health.Unsent, err)
	}
}
