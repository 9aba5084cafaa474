//go:build unix

package clawkit_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/channeltest"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/llm/llmtest"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/schedule"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/usage"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// pair is two replicas on a real database, and so in real time. A holds the account, and each runs one session at once.
type pair struct {
	*testing.T
	ctx  context.Context
	a, b *twin
}

type twin struct {
	*clawkit.Service
	name string
	db   *postgres.Store
	app  *channeltest.Fake
	hung atomic.Int32

	mu     sync.Mutex
	events []clawkit.Event
}

// answer does what the last word says, and signs any other answer with the replica's name.
func (w *twin) answer(ctx context.Context, req llm.Request) (llm.Message, error) {
	last := req.Messages[len(req.Messages)-1]
	switch words := strings.Fields(last.Text); {
	case last.Role == llm.Tool:
		return llm.Message{Text: last.Text}, nil
	case words[len(words)-1] == "hang":
		defer w.hung.Add(-1)
		w.hung.Add(1)
		return llmtest.Hang()(ctx, req)
	case words[len(words)-1] == "risk":
		return llmtest.Call("risk", struct{}{})(ctx, req)
	case words[len(words)-1] == "fail":
		return llm.Message{}, &llm.Error{Class: llm.Auth}
	case words[len(words)-1] == "draw":
		return llm.Message{Text: "drawn\nMEDIA: cat.png"}, nil
	case words[len(words)-1] == "recall":
		return llm.Message{Text: fmt.Sprint(req.Messages)}, nil
	}
	return llm.Message{Text: "answered by " + w.name, Usage: llm.Usage{Output: 1}}, nil
}

func (p *pair) start(name, url string, change func(*clawkit.Bot)) *twin {
	w := &twin{name: name, app: channeltest.New("app")}
	var err error
	w.db, err = postgres.Open(p.ctx, url, postgres.Options{})
	p.must(err)
	model := llmtest.New(w.answer)
	model.Describe.Price = &llm.Price{Output: 1e6}
	risk := simpleTool("risk", func(ctx context.Context) string {
		decision, err := tool.Approve(ctx, tool.Request{Action: "take a risk"})
		return fmt.Sprint("decided: ", decision, err)
	})
	bot := &clawkit.Bot{Model: model, Tools: []tool.Tool{risk}, Channels: []channel.Channel{w.app}, Allow: route.Senders("app:" + owner),
		Store: w.db, MaxRuns: 1, Logger: slog.New(slog.DiscardHandler)}
	if change != nil {
		change(bot)
	}
	w.Service, err = bot.Start(p.ctx)
	p.must(err)
	p.Cleanup(w.stop)
	w.Watch(func(e clawkit.Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, e)
	})
	return w
}

func (w *twin) stop() {
	w.Close()
	_ = w.db.Close()
}

func (w *twin) saw(match func(clawkit.Event) bool) func() bool {
	return func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return slices.ContainsFunc(w.events, match)
	}
}

func (p *pair) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *pair) until(what string, holds func() bool) {
	for p.Helper(); !holds(); {
		if !backoff.Sleep(p.ctx, 5*time.Millisecond) {
			p.Fatal("never: " + what)
		}
	}
}

const idle = "agent:main:idle"

// occupy fills a replica's only slot, and frees the other's, so that all runs there. The other may be the first to see the work.
func (p *pair) occupy(w *twin) {
	hung := func(n int32) func() bool { return func() bool { return p.a.hung.Load()+p.b.hung.Load() == n } }
	for w.hung.Load() == 0 {
		_, err := w.Abort(p.ctx, idle, "")
		p.must(err)
		p.until("both are free", hung(0))
		_, _, err = w.Submit(p.ctx, clawkit.Question{Owner: true, Session: idle, Text: "hang"})
		p.must(err)
		p.until("one is full", hung(1))
	}
}

func (p *pair) next(w *twin, want string) {
	p.Helper()
	sent, err := w.app.Next(p.ctx)
	if p.must(err); !strings.Contains(sent.Text, want) {
		p.Fatalf("sent %q, want %q", sent.Text, want)
	}
}

func (p *pair) ask(w *twin, text, want string) error {
	p.Helper()
	answer, err := w.Ask(p.ctx, clawkit.Question{Owner: true, Text: text})
	if !strings.Contains(answer, want) {
		p.Errorf("the answer to %q is %q, %v; want %q", text, answer, err, want)
	}
	return err
}

func TestReplicasServeAsOne(t *testing.T) {
	server := postgrestest.Start(t, "max_connections=250") // for all subtests at once
	run := func(name string, change func(*clawkit.Bot), test func(*pair)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			p, url := &pair{T: t, ctx: ctx}, server.Database(t)
			p.a = p.start("a", url, change)
			p.must(p.a.app.Push(ctx)) // it holds the account
			p.b = p.start("b", url, change)
			test(p)
		})
	}
	connectionless := func(b *clawkit.Bot) { b.Channels[0].(*channeltest.Fake).Describe.Connectionless = true }
	run("AskOnAFullReplicaIsAnsweredByAnother", nil, askOnAFullReplica)
	run("StopAndInterruptReachAnotherReplica", connectionless, stopReachesAnotherReplica)
	run("ApprovalIsAnsweredOnAnotherReplica", nil, approvalIsAnsweredElsewhere)
	run("AccountStaysWithItsHolderUntilThatLeaves", nil, accountStaysWithItsHolder)
	started := 0
	run("AccountOfOneReplicaServesAll", func(b *clawkit.Bot) {
		if started++; started == 2 {
			b.Channels = nil
		}
	}, accountOfOneReplicaServesAll)
	run("WebhookLandsOnAnyReplica", func(b *clawkit.Bot) { b.Channels[0] = hooked{b.Channels[0].(*channeltest.Fake), nil} }, webhookLandsAnywhere)
	run("CapCountsTheCallsOfAll", func(b *clawkit.Bot) { b.Caps = []usage.Cap{{Daily: 2.5}} }, capCountsTheCallsOfAll)
	run("ErasedHistoryIsGoneFromEveryCache", nil, erasedHistoryIsGone)
	run("JobFiresOnceAndChangesAnywhere", nil, jobFiresOnce)
}

func askOnAFullReplica(p *pair) {
	p.occupy(p.a)
	var streamed string
	answer, err := p.a.Ask(p.ctx, clawkit.Question{Owner: true, Text: "hello", Watch: func(e clawkit.Event) {
		streamed += map[bool]string{true: e.Text}[e.Kind == clawkit.TextAdded]
	}})
	if answer != "answered by b" || streamed != answer || err != nil {
		p.Errorf("got %q, streamed as %q, %v", answer, streamed, err)
	}
	if !p.a.saw(func(e clawkit.Event) bool { return e.Kind == clawkit.MessageLogged && e.Remote && e.Entry.Number == 1 })() {
		p.Error("the answer's entry was not told of")
	}
	if err := p.ask(p.a, "fail", "model"); llm.ClassOf(err) != llm.Auth {
		p.Errorf("the error came over as %v", err)
	}
	_ = p.ask(p.a, "draw", "drawn")
	p.until("the entry's files are told of", p.a.saw(func(e clawkit.Event) bool { return e.Remote && slices.Equal(e.Entry.Files, []string{"cat.png"}) }))

	leaving, leave := context.WithCancel(p.ctx)
	go func() { _, _ = p.a.Ask(leaving, clawkit.Question{Owner: true, Text: "hang"}) }()
	p.until("it runs", func() bool { return p.b.hung.Load() == 1 })
	leave()
	p.until("the run ends with its asker", func() bool { return p.b.hung.Load() == 0 })
}

func stopReachesAnotherReplica(p *pair) {
	p.occupy(p.a)
	say := func(text string) { p.must(p.a.app.Push(p.ctx, channeltest.Direct(owner, text))) }
	say("hang")
	p.until("it runs", func() bool { return p.b.hung.Load() == 1 })
	say("stop")
	p.until("it is stopped", func() bool { return p.b.hung.Load() == 0 })
	p.until("both hear of it", p.b.saw(func(e clawkit.Event) bool { return e.Remote && errors.Is(e.Err, clawkit.ErrStopped) }))

	p.must(p.a.Configure(p.ctx, "agent:main:main", func(s *store.Settings) { s.Queue.Mode = store.Interrupt }))
	say("hang")
	p.until("it runs", func() bool { return p.b.hung.Load() == 1 })
	say("instead")
	p.until("the later message is answered", func() bool {
		return slices.ContainsFunc(append(p.a.app.Sent(), p.b.app.Sent()...), func(m channel.Outbound) bool { return m.Text == "answered by b" })
	})
}

func approvalIsAnsweredElsewhere(p *pair) {
	p.must(p.a.app.Push(p.ctx, channeltest.Direct(owner, "risk")))
	p.next(p.a, "Approve this?")
	p.until("the other lists it", func() bool { return len(p.b.Approvals().Pending()) == 1 })
	id := p.b.Approvals().Pending()[0].ID
	p.must(p.ask(p.b, "/approve "+id+" allow-once", "Approved."))
	p.next(p.a, "decided: allow-once")
	p.must(p.ask(p.b, "/approve "+id+" deny", "Not done"))
}

func accountStaysWithItsHolder(p *pair) {
	id, err := p.b.Send(p.ctx, channel.Outbound{To: channel.Address{Chat: owner}, Text: "from b"})
	if p.next(p.a, "from b"); id == "" || err != nil {
		p.Errorf("Send returned %q, %v", id, err)
	}
	p.until("the other knows that it is connected", func() bool { return p.b.Accounts()[0].Connected })
	p.occupy(p.a)
	p.must(p.a.app.Push(p.ctx, channeltest.Direct(owner, "hello")))
	backoff.Sleep(p.ctx, 200*time.Millisecond)
	if len(p.b.app.Sent()) > 0 || !p.b.Busy("agent:main:main") {
		p.Error("a replica has answered through an account that it does not hold")
	}
	p.a.stop()
	p.until("the unfinished run goes on", func() bool { return p.b.hung.Load() == 1 })
	_, err = p.b.Abort(p.ctx, idle, "")
	p.must(err)
	p.next(p.b, "answered by b")
}

func accountOfOneReplicaServesAll(p *pair) {
	var to channel.Address
	p.until("the other finds the owner's chat", func() bool {
		to, _ = p.b.Chat(p.ctx, "agent:main:main", plugin.Target{})
		return to.Chat == owner
	})
	_, err := p.b.Send(p.ctx, channel.Outbound{To: channel.Address{Channel: "app", Chat: owner}, Text: "from b"})
	p.must(err)
	p.next(p.a, "from b")

	p.occupy(p.a)
	late := channeltest.Direct(owner, "hello")
	late.Time = time.Now().Add(-time.Hour) // as when the app has kept it
	p.must(p.a.app.Push(p.ctx, late))
	_, err = p.b.Run(p.ctx, plugin.Errand{Session: "agent:main:job", Text: "hello", Rights: plugin.Rights{Owner: true}, To: to})
	p.must(err)
	backoff.Sleep(p.ctx, 200*time.Millisecond) // for b to take them, if it would
	_, err = p.a.Abort(p.ctx, idle, "")
	p.must(err)
	p.next(p.a, "answered by a")
	p.next(p.a, "answered by a")
}

type hooked struct {
	*channeltest.Fake
	http.Handler
}

func (hooked) WebhookPath() string { return "/app" }

func webhookLandsAnywhere(p *pair) {
	msg := channeltest.Direct(owner, "hello")
	msg.ID = "the same"
	p.must(p.b.app.Push(p.ctx, msg))
	p.must(p.a.app.Push(p.ctx, msg))
	p.until("it is answered", func() bool { return len(p.a.app.Sent())+len(p.b.app.Sent()) > 0 && !p.a.Busy("agent:main:main") })
	if state, err := p.a.db.Session(p.ctx, "agent:main:main"); state.End != 2 {
		p.Errorf("the log has %d entries: %v", state.End, err)
	}
}

func capCountsTheCallsOfAll(p *pair) {
	for i, w := range []*twin{p.a, p.b, p.b, p.a} { // each call costs a dollar
		_, err := w.Ask(p.ctx, clawkit.Question{User: fmt.Sprint(i), Text: "hello"})
		if _, capped := errors.AsType[*usage.CapError](err); capped != (i == 3) {
			p.Errorf("call %d returned %v", i, err)
		}
	}
}

func erasedHistoryIsGone(p *pair) {
	p.occupy(p.b)
	p.must(p.ask(p.a, "secret", "answered by a"))
	p.occupy(p.a)
	p.must(p.b.Delete(p.ctx, "agent:main:main"))
	p.must(p.ask(p.b, "harmless", "answered by b"))
	p.occupy(p.b)
	if answer, err := p.a.Ask(p.ctx, clawkit.Question{Owner: true, Text: "recall"}); err != nil || strings.Contains(answer, "secret") || !strings.Contains(answer, "harmless") {
		p.Errorf("the model was shown %s, %v", answer, err)
	}
}

func jobFiresOnce(p *pair) {
	const jobs = 12
	var finished atomic.Int32
	start := func(w *twin, watch func(schedule.Event)) *schedule.Scheduler {
		s := schedule.Start(p.ctx, schedule.Options{Store: w.db, Bot: w.Service, Watch: watch, Logger: slog.New(slog.DiscardHandler)})
		p.Cleanup(s.Close)
		return s
	}
	a, b := start(p.a, nil), start(p.b, func(e schedule.Event) { finished.Add(map[string]int32{"finished": 1}[e.Action]) })
	daily, err := a.Add(p.ctx, schedule.Reminder(schedule.Every(24*time.Hour), "daily"))
	p.must(err)
	var changing sync.WaitGroup
	for s, patch := range map[*schedule.Scheduler]string{a: `{"name": "renamed"}`, b: `{"description": "described"}`} {
		changing.Go(func() {
			if _, err := s.Update(p.ctx, daily.ID, []byte(patch)); err != nil {
				p.Error(err)
			}
		})
	}
	changing.Wait()
	if job, err := b.Job(p.ctx, daily.ID); job.Name != "renamed" || job.Description != "described" {
		p.Errorf("a change was lost: %+v, %v", job, err)
	}
	p.must(b.Remove(p.ctx, daily.ID))

	due := schedule.At(time.Now().Add(2 * time.Second))
	for i := range jobs {
		_, err := []*schedule.Scheduler{a, b}[i%2].Add(p.ctx, schedule.Reminder(due, fmt.Sprint("reminder ", i)))
		p.must(err)
	}
	p.until("all have fired and are gone", func() bool {
		left, _ := a.Jobs(p.ctx)
		health, _ := p.a.db.Health(p.ctx)
		return len(left) == 0 && health.Unsent == 0 && finished.Load() >= jobs
	})
	if sent := p.a.app.Sent(); len(sent) != jobs || finished.Load() != jobs {
		p.Errorf("%d ends were told of, and sent were %v", finished.Load(), sent)
	}
}
