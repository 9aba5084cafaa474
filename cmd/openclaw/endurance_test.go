//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/client"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// crowd drives a gateway over WebSocket, with one session for each chat. Its model holds all calls while held is locked.
type crowd struct {
	*home
	pid     int
	held    sync.RWMutex
	waiting atomic.Int64
	turns   atomic.Int64
}

func (c *crowd) answer(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	c.waiting.Add(1)
	c.held.RLock()
	c.waiting.Add(-1)
	c.held.RUnlock()
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Noted."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
}

// talk takes turns in the chats, round and round, with so many at once.
func (c *crowd) talk(turns, chats, atOnce int) {
	const perClient = 250
	var left atomic.Int64
	left.Store(int64(turns))
	var askers sync.WaitGroup
	var connection *client.Client
	for i := range atOnce {
		if i%perClient == 0 {
			var err error
			connection, err = client.Dial(c.ctx, fmt.Sprint("ws://127.0.0.1:", c.port), client.Options{Token: "t"})
			c.must(err)
			defer connection.Close()
		}
		own := connection
		askers.Go(func() {
			for left.Add(-1) >= 0 {
				turn := c.turns.Add(1)
				ask := protocol.AgentParams{Message: "Please remember this.", SessionKey: fmt.Sprint("chat-", turn%int64(chats)), IdempotencyKey: fmt.Sprint(turn)}
				if run, err := client.CallFinal(c.ctx, own, protocol.Agent, ask, nil); err != nil || run.Status != "ok" {
					c.Errorf("turn %d: %+v, %v", turn, run, err)
					return
				}
			}
		})
	}
	askers.Wait()
}

type footprint struct{ mib, peakMiB, goroutines, files int }

func (c *crowd) footprint() footprint {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.pid))
	c.must(err)
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", c.pid))
	c.must(err)
	request, _ := http.NewRequestWithContext(c.ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/metrics", c.port), nil)
	request.Header.Set("Authorization", "Bearer t")
	response, err := http.DefaultClient.Do(request)
	c.must(err)
	defer response.Body.Close()
	metrics, _ := io.ReadAll(response.Body)
	number := func(text []byte, name string) int {
		n, _ := strconv.Atoi(string(regexp.MustCompile(`(?m)^` + name + `:?\s+(\d+)`).FindSubmatch(text)[1]))
		return n
	}
	return footprint{number(status, "VmRSS") >> 10, number(status, "VmHWM") >> 10, number(metrics, "go_goroutines"), len(files)}
}

// With -full this is the run of docs/performance.md.
func TestManyTurnsLeaveNothingBehind(t *testing.T) {
	c := &crowd{home: newHome(t, echo)}
	chats, inFlight, rounds := 40, 20, 3
	if *fullSize {
		c.ctx, chats, inFlight, rounds = t.Context(), 10_000, 1000, 10
	}
	model := httptest.NewServer(http.HandlerFunc(c.answer))
	defer model.Close()
	c.write("openclaw.json", fmt.Sprintf(`{ gateway: { auth: { token: "t" } }, agents: { defaults: { maxConcurrent: %d } },
		models: { providers: { fake: { baseUrl: %q, apiKey: "k", models: [{ id: "one" }] } } } }`, inFlight, model.URL))
	g := c.gateway()
	c.logs(g, running, 1)
	c.pid = g.Process.Pid
	idle := c.footprint()

	for round := range rounds {
		c.talk(chats, chats, 16)
		t.Logf("after %d turns: %+v", (round+1)*chats, c.footprint())
	}

	c.held.Lock()
	var burst sync.WaitGroup
	burst.Go(func() { c.talk(inFlight, chats, inFlight) })
	for c.waiting.Load() < int64(inFlight) && backoff.Sleep(c.ctx, 10*time.Millisecond) {
	}
	t.Logf("with %d runs in flight: %+v", c.waiting.Load(), c.footprint())
	c.held.Unlock()
	burst.Wait()

	model.CloseClientConnections() // which the gateway would keep for the next call
	const slack = 5
	for now := c.footprint(); now.goroutines > idle.goroutines+slack || now.files > idle.files+slack; now = c.footprint() {
		if !backoff.Sleep(c.ctx, 50*time.Millisecond) {
			t.Fatalf("it began with %+v, and is left with %+v", idle, now)
		}
	}
	t.Logf("it began with %+v, and ends with %+v", idle, c.footprint())
}
