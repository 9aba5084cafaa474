package clawkit

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// window is the part of a session's log that the model is shown.
type window struct {
	compaction.History
	numbers  []int64   // of each message in the log
	end      int64     // the number of the log's next entry
	created  time.Time // of the session, which another replica may have erased and filled again
	failedAt time.Time // of the last compaction that did not work
}

func (w *window) extend(entries []store.Entry) {
	for _, entry := range entries {
		switch {
		case entry.Reset:
			w.History, w.numbers = compaction.History{}, nil
		case entry.Checkpoint != nil:
			w.History = w.After(*entry.Checkpoint)
			w.numbers = w.numbers[len(w.numbers)-len(w.Messages):]
		case entry.Withhold > 0:
			recent := w.Messages[max(len(w.Messages)-entry.Withhold, 0):]
			for i := range recent {
				recent[i].Images = nil
				recent[i].Text = choose(recent[i].Role == llm.Tool, "(The call ran, but the provider refused a request with its result.)",
					"(A message that the provider refused.)")
			}
		default:
			w.Messages, w.numbers = append(w.Messages, entry.Message), append(w.numbers, w.end)
		}
		w.end++
	}
}

// unanswered counts the tool results and user messages at the end, of at most the last few.
func (w *window) unanswered(few int) (n int) {
	for n < min(few, len(w.Messages)) && w.Messages[len(w.Messages)-1-n].Role != llm.Assistant {
		n++
	}
	return n
}

// entryFor returns the log entry that records a checkpoint of the window.
func (w *window) entryFor(c compaction.Checkpoint) store.Entry {
	entry := store.Entry{Time: time.Now(), Checkpoint: &c, KeepFrom: w.end}
	if c.Keep > 0 {
		entry.KeepFrom = w.numbers[len(w.numbers)-c.Keep]
	}
	return entry
}

func (w *window) bytes() int {
	const overhead = 256 // about the size of an empty message
	size := len(w.Checkpoint.Summary)
	for _, m := range w.Messages {
		size += overhead + len(m.Text) + len(m.Reasoning) + len(m.State)
		for _, call := range m.Calls {
			size += len(call.Args)
		}
		for _, image := range m.Images {
			size += len(image.Data)
		}
	}
	return size
}

const windowCacheBytes = 16 << 20

// windowCache keeps the windows of the sessions that were last active, so that
// a turn does not read and decode its whole history.
type windowCache struct {
	mu     sync.Mutex
	byKey  map[string]*list.Element
	recent list.List // of cachedWindow, newest first
	bytes  int
}

type cachedWindow struct {
	key   string
	bytes int
	window
}

// load returns a session's window. It leaves the cache, so the caller is its only user.
func (c *windowCache) load(ctx context.Context, sessions store.Sessions, key string, state store.Session) (window, error) {
	c.mu.Lock()
	w := c.remove(key)
	c.mu.Unlock()
	if w.end == state.End && w.created.Equal(state.Created) {
		return w, nil
	}
	return readWindow(ctx, sessions, key, state)
}

func readWindow(ctx context.Context, sessions store.Sessions, key string, state store.Session) (window, error) {
	entries, err := sessions.Log(ctx, key, state.Start, state.End)
	w := window{end: state.Start}
	w.extend(entries)
	return w, err
}

func (c *windowCache) keep(key string, w window, state store.Session) {
	w.created = state.Created
	size := w.bytes()
	if size == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil {
		c.byKey = map[string]*list.Element{}
	}
	c.byKey[key] = c.recent.PushFront(cachedWindow{key, size, w})
	for c.bytes += size; c.bytes > windowCacheBytes; {
		c.remove(c.recent.Back().Value.(cachedWindow).key)
	}
}

func (c *windowCache) remove(key string) window {
	element := c.byKey[key]
	if element == nil {
		return window{}
	}
	delete(c.byKey, key)
	cached := c.recent.Remove(element).(cachedWindow)
	c.bytes -= cached.bytes
	return cached.window
}
