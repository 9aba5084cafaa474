package botapi_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/channeltest"
	"github.com/clawkit-go/openclaw/clawkit/client"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/gateway/botapi"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/llm/llmtest"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/route"
)

// A bot's control plane, mounted under a path of another service.
func Example() {
	ctx := context.Background()
	bot, _ := (&clawkit.Bot{Model: llmtest.New(llmtest.Say("Hello!"))}).Start(ctx)
	defer bot.Close()
	control, err := botapi.New(bot, gateway.Options{Settings: gateway.Settings{Auth: gateway.Auth{Token: "a secret"}}}, botapi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/assistant/", http.StripPrefix("/assistant", control))
	site := httptest.NewServer(mux)
	defer site.Close()

	c, err := client.Dial(ctx, "ws"+strings.TrimPrefix(site.URL, "http")+"/assistant/", client.Options{Token: "a secret"})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	run, _ := client.CallFinal(ctx, c, protocol.Agent, protocol.AgentParams{Message: "Hi", IdempotencyKey: "run-1"}, nil)
	fmt.Println(run.Status, run.Result.Payloads[0].Text)
	// Output: ok Hello!
}

type desk struct {
	testing.TB
	ctx   context.Context
	url   string
	app   *channeltest.Fake
	model *llmtest.Model
	c     *client.Client
	chat  <-chan protocol.ChatEvent
}

func open(t testing.TB, first llmtest.Step, more ...llmtest.Step) *desk {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	d := &desk{TB: t, ctx: ctx, app: channeltest.New("app"), model: llmtest.New(first, more...)}
	bot, err := (&clawkit.Bot{Model: d.model, Channels: []channel.Channel{d.app}, Allow: route.Senders("app:1"), MaxRuns: 200, Logger: slog.New(slog.DiscardHandler)}).Start(ctx)
	d.must(err)
	server, err := botapi.New(bot, gateway.Options{Settings: gateway.Settings{Auth: gateway.Auth{Token: "secret"}}}, botapi.Options{})
	d.must(err)
	site := httptest.NewServer(server)
	t.Cleanup(func() { _ = server.Shutdown(ctx, "done"); site.Close(); bot.Close(); cancel() })
	d.url = "ws" + strings.TrimPrefix(site.URL, "http")
	d.c = d.dial()
	d.chat = client.Subscribe(ctx, d.c, protocol.Chat)
	return d
}

func (d *desk) dial() *client.Client {
	c, err := client.Dial(d.ctx, d.url, client.Options{Token: "secret", Scopes: protocol.Scopes{protocol.Admin}, Caps: []string{protocol.CapToolEvents}})
	d.must(err)
	d.Cleanup(func() { _ = c.Close() })
	return c
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// call checks that the result, or the error with its code, holds each text.
func (d *desk) call(method, params string, wants ...string) string {
	d.Helper()
	result, err := d.c.RawFinal(d.ctx, method, json.RawMessage(params))
	got := string(result)
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		got = string(refusal.Code) + " " + refusal.Message
	} else {
		d.must(err)
	}
	for _, want := range wants {
		if !strings.Contains(got, want) {
			d.Errorf("%s %s: no %s in %s", method, params, want, got)
		}
	}
	return got
}

func (d *desk) send(id, text, status string) {
	d.Helper()
	d.call("chat.send", fmt.Sprintf(`{"sessionKey":"main","message":%q,"idempotencyKey":%q}`, text, id), `"status":"`+status+`"`)
}

// follow reads one run to its end as a client that adds up deltas does, and checks what it is left showing.
func (d *desk) follow(state, want string) protocol.ChatEvent {
	d.Helper()
	shown, seq := "", 0
	for e := range d.chat {
		if seq++; e.Replace {
			shown = ""
		}
		if shown += e.DeltaText; e.Seq != seq || e.Message != nil && e.Message.Text() != shown {
			d.Errorf("event %d is %+v, with %q showing", seq, e, shown)
		}
		if e.State != protocol.ChatDelta {
			if e.State != state || !strings.Contains(shown+e.ErrorMessage, want) {
				d.Errorf("ended in %+v with %q showing, want %s %q", e, shown, state, want)
			}
			return e
		}
	}
	d.Fatal("the run never ended")
	return protocol.ChatEvent{}
}

func reply(m llm.Message, err error) llmtest.Step {
	return func(context.Context, llm.Request) (llm.Message, error) { return m, err }
}

func TestDeltasAddUpThroughToolsRetriesAndCommands(t *testing.T) {
	d := open(t,
		reply(llm.Message{Text: "Let me look.", Calls: []llm.ToolCall{{Name: "missing", Args: "{broken"}}}, nil),
		reply(llm.Message{Text: "A wrong start "}, &llm.Error{Class: llm.Network}),
		llmtest.Say("<think>hidden</think>Found it."))
	steps := client.Subscribe(d.ctx, d.c, protocol.AgentStream)
	d.send("r1", "hi", "started")
	if last := d.follow("final", ""); last.Message.Text() != "Let me look.\n\nFound it." || last.RunID != "r1" || last.SessionKey != "agent:main:main" {
		t.Errorf("got %+v", last)
	}
	var phases []string
	for step := range steps {
		if phases = append(phases, step.Data.Phase); step.Data.Phase == "end" {
			break
		}
	}
	if got := strings.Join(strings.Fields(strings.Join(phases, " ")), " "); got != "start start result end" {
		t.Errorf("the agent events were %s", got)
	}
	d.send("r2", "/help", "started")
	d.follow("final", "/stop")
	if history := d.call("chat.history", `{"sessionKey":"main"}`, `"text":"hi"`, `"type":"toolCall"`, `"role":"toolResult"`, "Found it."); strings.Contains(history, "hidden") {
		t.Errorf("the history is %s", history)
	}
}

func TestHistoryTellsOfAFailureUntilTheNextRunOrAReset(t *testing.T) {
	refused, broken := llmtest.Fail(&llm.Error{Class: llm.Format}), llmtest.Fail(&llm.Error{Class: llm.Auth})
	for _, next := range []string{"hello", "/new"} {
		d := open(t, refused, broken, llmtest.Say("Hi"))
		failure := func() *protocol.FailedRun {
			history, err := client.Call(d.ctx, d.c, protocol.ChatHistory, protocol.ChatHistoryParams{SessionKey: "main"})
			d.must(err)
			return history.FailedRun
		}
		d.send("r1", "dropped from the transcript", "started")
		d.follow("error", "")
		if got := failure(); got == nil || got.RunID != "r1" || got.ErrorMessage == "" || got.Message.Text() != "dropped from the transcript" {
			t.Fatalf("got %+v", got)
		}
		d.send("r2", "kept", "started")
		d.follow("error", "")
		if got := failure(); got == nil || got.RunID != "r2" || got.Message != nil {
			t.Fatalf("got %+v", got)
		}
		d.send("r3", next, "started")
		if d.follow("final", ""); failure() != nil {
			t.Errorf("it is still there after %s", next)
		}
		d.call("chat.images", `{"sessionKey":"main","seq":1}`, map[string]string{"hello": `"images":[]`, "/new": "no message 1"}[next])
	}
}

func TestRepeatedKeyStartsNoSecondRunAndAbortEndsIt(t *testing.T) {
	d := open(t, llmtest.Hang())
	d.send("r1", "think", "started")
	d.send("r1", "think", "in_flight")
	d.call("chat.send", `{"sessionKey":"other","message":"x","idempotencyKey":"r1"}`, "INVALID_REQUEST")
	d.call("agent.wait", `{"runId":"r1","timeoutMs":1}`, `"timeout"`)
	d.call("chat.abort", `{"sessionKey":"main","runId":"another"}`, `"aborted":false`)
	d.call("sessions.abort", `{"runId":"r1"}`, `"abortedRunId":"r1"`)
	d.follow("aborted", "")
	d.send("r1", "think", "ok")
	d.call("agent.wait", `{"runId":"r1"}`, `"error":"aborted"`)
	d.call("agent", `{"message":"slow","idempotencyKey":"r2","timeout":1}`, `"status":"timeout"`)
}

func TestFailureIsAnErrorEventWithoutTheProvidersWords(t *testing.T) {
	d := open(t, llmtest.Fail(&llm.Error{Class: llm.ContextOverflow, Message: "sk-secret"}))
	d.send("r1", "hi", "started")
	if last := d.follow("error", "/new"); last.ErrorKind != "context_length" || strings.Contains(last.ErrorMessage, "secret") {
		t.Errorf("got %+v", last)
	}
}

func TestBadParamsAreTheCallersFault(t *testing.T) {
	d := open(t, llmtest.Say("ok"))
	for extra, want := range map[string]string{
		`"sessionKey":"agent:nobody:main"`: "these agents", `"thinking":"hard"`: "thinking level", `"model":"x/y"`: "not available",
		`"attachments":[{"content":"%%"}]`: "not base64", `"deliver":true`: "name the chat", `"deliver":true,"channel":"fax","to":"1"`: "app/default",
	} {
		d.call("agent", `{"message":"hi","idempotencyKey":"k",`+extra+`}`, "INVALID_REQUEST", want)
	}
	d.call("agent", `{"message":"hi","idempotencyKey":"k"}`, `"status":"ok"`) // a refused key is not used up
	d.call("status", `{}`, `"running":0`)
}

func TestSessionsFromCreationToDeletion(t *testing.T) {
	d := open(t, reply(llm.Message{Text: "A fine answer.", Usage: llm.Usage{Input: 5, Output: 2}}, nil))
	changes, messages := client.Subscribe(d.ctx, d.c, protocol.SessionsChanged), client.Subscribe(d.ctx, d.c, protocol.SessionMessage)
	d.call("sessions.subscribe", `{}`, `"subscribed":true`)
	d.call("sessions.messages.subscribe", `{"key":"Trip"}`, "agent:main:trip")
	d.call("sessions.create", `{"key":"trip","label":"Summer","message":"Plan my trip"}`, `"runStarted":true`)
	d.follow("final", "fine")
	if (<-changes).SessionKey != "agent:main:trip" || new((<-messages).Message).Text() != "Plan my trip" {
		t.Error("the subscriptions missed the session")
	}
	d.call("chat.inject", `{"sessionKey":"trip","message":"A note."}`, `"ok":true`)
	d.follow("final", "A note.")
	d.call("sessions.list", `{"search":"summ","includeDerivedTitles":true,"includeLastMessage":true}`, `"derivedTitle":"Plan my trip"`, `"lastMessagePreview":"A note."`, `"totalTokens":7`)
	d.call("chat.history", `{"sessionKey":"trip","limit":1,"offset":1,"maxChars":6}`, `"A fine…"`, `"nextOffset":2`)
	d.call("sessions.patch", `{"key":"trip","thinkingLevel":"high"}`, `"label":"Summer"`, `"thinkingLevel":"high"`)
	d.call("sessions.usage", `{"key":"trip"}`, `"totalTokens":7,"missingCostEntries":1`)
	d.call("usage.cost", `{"startDate":"tomorrow"}`, "INVALID_REQUEST")

	before, err := client.Call(d.ctx, d.c, protocol.SessionsDescribe, protocol.SessionsDescribeParams{Key: "trip"})
	d.must(err)
	byID := `{"sessionId":"` + before.Session.SessionID + `"}`
	d.call("sessions.resolve", byID, "agent:main:trip")
	d.call("sessions.compact", `{"key":"trip"}`, `"compacted":true`)
	d.call("sessions.reset", `{"key":"trip"}`, `"label":"Summer"`)
	d.call("sessions.resolve", byID, "no session found")
	d.call("chat.history", `{"sessionKey":"trip"}`, `"messages":[]`)
	d.call("sessions.delete", `{"key":"trip"}`, `"deleted":true`)
	d.call("sessions.describe", `{"key":"trip"}`, `"session":null`)
}

func TestSendOnceDeliverAndRetryADeadLetter(t *testing.T) {
	d := open(t, llmtest.Say("For you."))
	for range 2 {
		d.call("send", `{"to":"7","message":"once","idempotencyKey":"k"}`, `"channel":"app"`)
	}
	d.call("agent", `{"message":"write","to":"app:7","deliver":true,"idempotencyKey":"r"}`, "agent:main:app:direct:7")
	expect := func(want string) {
		t.Helper()
		if sent, err := d.app.Next(d.ctx); sent.Text != want || err != nil {
			t.Fatalf("sent %+v, %v", sent, err)
		}
	}
	expect("once")
	expect("For you.")
	d.app.FailSends(func(channel.Outbound) error {
		return &channel.SendError{Failure: channel.Permanent, Err: errors.New("blocked")}
	})
	d.call("send", `{"to":"7","message":"refused","idempotencyKey":"k2"}`, "UNAVAILABLE", "blocked")
	d.app.FailSends(nil)
	d.call("deadletters.list", `{}`, `"text":"refused"`)
	d.call("deadletters.retry", `{}`, "INVALID_REQUEST")
	d.call("deadletters.retry", `{"all":true}`, `"retried":1`)
	expect("refused")

	d.must(d.app.Push(d.ctx, channeltest.Direct("9", "knock")))
	d.call("messages.why", `{"query":"knock"}`, "allowFrom")
}
