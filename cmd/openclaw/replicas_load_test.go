//go:build unix

package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel/telegram/telegramtest"
	"github.com/clawkit-go/openclaw/clawkit/provider/openai/openaitest"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

var (
	fullSize  = flag.Bool("full", false, "run the tests of load at the size that the docs give")
	chaosSeed = flag.Uint64("seed", 1, "of the replicas' chaos")
)

// fleet is gateways on one database, one Telegram account and one model. A message is "m<chat>.<number>".
type fleet struct {
	*home
	server   *postgrestest.Server
	url      string
	replicas []*home
	running  []*gateway
	fetched  *httptest.Server
	think    time.Duration

	mu      sync.Mutex
	total   int
	ran     map[string]int  // by tool call
	answers map[int64][]int // by chat, as they came
	repeats int
	strays  []string
}

var messageName = regexp.MustCompile(`m\d+\.\d+`)

func newFleet(t *testing.T, settings ...string) *fleet {
	f := &fleet{ran: map[string]int{}, answers: map[int64][]int{}}
	f.home = newHome(t, f.reply)
	if f.ctx = t.Context(); !*fullSize {
		f.allow(4 * time.Minute)
	}
	f.server = postgrestest.Start(t, settings...)
	f.fetched = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.ran[r.URL.Path]++
		f.mu.Unlock()
		time.Sleep(f.think)
		fmt.Fprint(w, "done")
	}))
	t.Cleanup(f.fetched.Close)
	go f.listen()
	return f
}

// reply names the messages since its last answer. For one with "!", it first has a page fetched, whose address names that call.
func (f *fleet) reply(req openaitest.Request) openaitest.Reply {
	backoff.Sleep(req.Context, f.think)
	var names []string
	for _, m := range req.Messages {
		if m.Role == "user" {
			names = append(names, messageName.FindAllString(m.Content, -1)...)
		} else if m.Role == "assistant" && len(m.ToolCalls) == 0 {
			names = nil
		}
	}
	if last := req.Last(); last.Role == "user" && strings.HasSuffix(last.Content, "!") {
		return openaitest.Reply{Calls: []openaitest.Call{{Name: "web_fetch", Args: fmt.Sprintf(`{"url": "%s/%s"}`, f.fetched.URL, names[len(names)-1])}}}
	}
	return openaitest.Reply{Text: strings.Join(names, " ")}
}

func (f *fleet) listen() {
	for {
		sent, err := f.telegram.Next(f.ctx)
		if err != nil {
			return
		}
		f.mu.Lock()
		names := messageName.FindAllString(sent.Text, -1)
		if names == nil && !strings.Contains(sent.Text, "🔧") {
			f.strays = append(f.strays, sent.Text)
		}
		for _, name := range names {
			chat, rest, _ := strings.Cut(name[1:], ".")
			number, _ := strconv.Atoi(rest)
			switch {
			case chat != fmt.Sprint(sent.Chat):
				f.strays = append(f.strays, sent.Text)
			case slices.Contains(f.answers[sent.Chat], number):
				f.repeats++
			default:
				f.answers[sent.Chat], f.total = append(f.answers[sent.Chat], number), f.total+1
			}
		}
		f.mu.Unlock()
	}
}

func (f *fleet) answered() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.total
}

func (f *fleet) until(what string, holds func() bool) {
	for f.Helper(); !holds(); {
		if !backoff.Sleep(f.ctx, 20*time.Millisecond) {
			f.Fatal("never: " + what)
		}
	}
}

func (f *fleet) start(replicas, runs int) {
	f.url, f.replicas, f.running = f.server.Database(f), nil, nil
	f.configure(`dmPolicy: "open", allowFrom: ["*"], streaming: { mode: "off" }`, fmt.Sprintf(`database: { url: %q },
		agents: { defaults: { maxConcurrent: %d } }, messages: { queue: { mode: "followup", cap: 60 } },
		tools: { web: { fetch: { cacheTtlMinutes: 0, ssrfPolicy: { allowedHostnames: ["127.0.0.1"] } } } },`, f.url, runs))
	for range replicas {
		f.replicas = append(f.replicas, f.replica())
		f.running = append(f.running, f.replicas[len(f.replicas)-1].gateway())
	}
	for _, g := range f.running {
		f.logs(g, running, 1)
	}
}

func (f *fleet) push(chat int64, number int, mark string) {
	f.telegram.Push(telegramtest.Direct(chat, fmt.Sprint("m", chat, ".", number, mark)))
}

func (f *fleet) query(sql string) string {
	return postgrestest.Query(f, f.url, "SET search_path = clawkit; "+sql)
}

// nameOf is what a gateway is called among the replicas.
func (f *fleet) nameOf(g *gateway) string {
	f.logs(g, "replica=", 1)
	return regexp.MustCompile(`has joined.* replica=(\w+)`).FindStringSubmatch(g.log.String())[1]
}

// awaitTakeover returns once the account, and each session and chat that a replica held, is with another or finished.
func (f *fleet) awaitTakeover(name string) {
	f.until("the takeover", func() bool {
		return f.query(`SELECT NOT EXISTS (SELECT FROM holds WHERE replica = '`+name+`'
			OR replica IS NULL AND (name IN (SELECT 'session ' || session FROM inputs WHERE state = 0) OR name IN (SELECT 'chat ' || channel || E'\n' || account || E'\n' || chat FROM letters)))
			AND EXISTS (SELECT FROM holds WHERE name LIKE 'name account %' AND replica IS NOT NULL)`) == "t"
	})
}

func TestReplicasLoseNothingInChaos(t *testing.T) {
	chats, each, span, settings := 12, 10, 6*time.Second, []string(nil)
	if *fullSize {
		chats, each, span, settings = 500, 20, 5*time.Minute, []string{"fsync=on"}
	}
	f, random := newFleet(t, settings...), rand.New(rand.NewPCG(*chaosSeed, 0))
	f.think = 100 * time.Millisecond
	f.start(3, 16)

	var order []int64
	for i := range chats * each {
		order = append(order, int64(1000+i%chats))
	}
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	var pushed atomic.Bool
	go func() {
		defer pushed.Store(true)
		numbers, began := map[int64]int{}, time.Now()
		for i, chat := range order {
			backoff.Sleep(f.ctx, time.Until(began.Add(span*time.Duration(i)/time.Duration(len(order)))))
			f.push(chat, numbers[chat], map[bool]string{true: "!"}[i%4 == 0])
			numbers[chat]++
		}
	}()

	var takeovers []time.Duration
	counts := map[string]int{}
	for round := 0; !pushed.Load() || round == 0; round++ {
		backoff.Sleep(f.ctx, time.Duration(500+random.IntN(1500))*time.Millisecond)
		// The first round has all that can go wrong, which is all that the small run has time for.
		if round == 0 || random.IntN(3) == 0 {
			f.server.Stop()
			backoff.Sleep(f.ctx, time.Duration(random.IntN(1+min(round, 1)*8000))*time.Millisecond)
			f.server.Resume()
			counts["database crashes"]++
			backoff.Sleep(f.ctx, time.Duration(random.IntN(1000))*time.Millisecond)
		}
		victims := random.Perm(3)[:1+map[bool]int{true: 1}[round == 0 || random.IntN(4) == 0]]
		var names []string
		var restore []func()
		for n, i := range victims {
			g := f.running[i]
			if names = append(names, f.nameOf(g)); (n+round*random.IntN(2))%2 == 0 {
				counts["kills"]++
				g.kill()
				restore = append(restore, func() { f.running[i] = f.replicas[i].gateway() })
			} else {
				counts["pauses"]++
				f.must(g.Process.Signal(syscall.SIGSTOP))
				restore = append(restore, func() { f.must(g.Process.Signal(syscall.SIGCONT)) })
			}
		}
		began := time.Now()
		for _, name := range names {
			f.awaitTakeover(name)
		}
		takeovers = append(takeovers, time.Since(began).Round(100*time.Millisecond))
		for _, back := range restore {
			back()
		}
		for _, g := range f.running {
			f.logs(g, running, 1) // one that finds no database at its start ends, for its supervisor to try again
		}
	}
	for last, since := 0, time.Now(); f.answered() < len(order) && time.Since(since) < 40*time.Second; backoff.Sleep(f.ctx, 20*time.Millisecond) {
		if now := f.answered(); now > last {
			last, since = now, time.Now()
		}
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	t.Logf("%d of %d answered, %d twice; %d tools ran; %v; takeovers took %v",
		f.total, len(order), f.repeats, len(f.ran), counts, slices.Sorted(slices.Values(takeovers)))
	if f.total != len(order) || len(f.strays) > 0 || len(f.ran) < len(order)/8 {
		t.Errorf("messages were lost, or tools did not run; also sent were %q", f.strays)
	}
	for chat, numbers := range f.answers {
		if !slices.IsSorted(numbers) {
			t.Errorf("chat %d was answered in the order %v", chat, numbers)
		}
	}
	if most := slices.Max(append(slices.Collect(maps.Values(f.ran)), 0)); most > 1 {
		t.Errorf("a tool ran %d times", most)
	}
	if longest := slices.Max(takeovers); *fullSize && longest > 15*time.Second {
		t.Errorf("a takeover took %v", longest)
	}
}

// TestReplicasShareTheWork checks that they do, and with -full how much more they get done.
func TestReplicasShareTheWork(t *testing.T) {
	const runs = 4
	if !*fullSize {
		f := newFleet(t)
		f.think = time.Hour
		f.start(2, runs)
		for chat := range int64(3 * runs) {
			f.push(1000+chat, 0, "")
		}
		f.until("both are full", func() bool { return len(f.model.Requests()) == 2*runs })
		return
	}
	f := newFleet(t, "fsync=on", "shared_preload_libraries=pg_stat_statements")
	f.think = 200 * time.Millisecond
	rates := map[int]float64{}
	for _, replicas := range []int{1, 3} {
		const chats = 200
		f.start(replicas, runs)
		turns, before := replicas*600, f.answered()
		f.query(`CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()`)
		wal, size := f.query(`SELECT pg_current_wal_lsn()`), f.query(`SELECT pg_database_size(current_database())`)
		began := time.Now()
		for i := range turns {
			f.push(int64(1000*replicas+i%chats), i/chats, "")
		}
		f.until("all are answered", func() bool { return f.answered() == before+turns })
		rates[replicas] = float64(turns) / time.Since(began).Seconds()
		t.Logf("%d replicas: %.1f turns a second; for each, %s", replicas, rates[replicas], f.query(fmt.Sprintf(`SELECT format(
			'%%s statements, %%s ms in them, %%s bytes of WAL, %%s bytes stored', round(sum(calls) / %[1]d), round(sum(total_exec_time)::numeric / %[1]d, 2),
			round((pg_current_wal_lsn() - '%s') / %[1]d), (pg_database_size(current_database()) - %[3]s) / %[1]d) FROM pg_stat_statements`, turns, wal, size)))
		for _, g := range f.running {
			f.must(g.Process.Signal(syscall.SIGTERM))
			f.must(g.Wait())
			t.Logf("a replica used %v of CPU for each turn of all", (g.ProcessState.UserTime()+g.ProcessState.SystemTime())/time.Duration(turns))
		}
	}
	if gain := rates[3] / cmp.Or(rates[1], 1); gain < 2.5 {
		t.Errorf("three replicas did %.2f times the turns of one", gain)
	}
}
