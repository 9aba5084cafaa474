// Package canvas lets a model show a live page, as HTML or as A2UI messages, and hear what the user does on it.
//
// A page's link is its only key. The link opens a frame of ours, and the model's content runs inside that:
// in an origin of its own, with no network, and without knowing the link.
package canvas

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Path is where a [Host] is served.
const Path = "/__openclaw__/canvas/"

const (
	maxContent = 1 << 20 // of one page
	maxPages   = 100     // of one agent; past that the one changed longest ago goes
	newsTopic  = "canvas"
)

// Host keeps pages, and serves them at [Path] with no login. Set its fields before its first use.
type Host struct {
	Values store.Values
	// Bot gets what users do on the pages.
	Bot plugin.Errands
	// Origin returns how links start, as in "https://host".
	Origin func() string
	// Show, if set, shows a path on a node, or if that is empty hides the node's page. With no node named,
	// it picks one if it can. It returns the node's name, or "" for none.
	Show func(ctx context.Context, node, path string) (shownOn string, err error)

	writing sync.Mutex

	mu      sync.Mutex
	changed chan struct{} // closed at the next change of any page
	closed  bool
	deafen  func()      // ends the subscription to other replicas' changes
	actions []time.Time // those of the last minute
}

// page is stored as JSON.
type page struct {
	Name string `json:"name"`
	// Version changes with each write, and Edition when the browser must load the content anew.
	Version string            `json:"version"`
	Edition string            `json:"edition"`
	HTML    string            `json:"html,omitempty"`
	A2UI    []json.RawMessage `json:"a2ui,omitempty"`
	Network bool              `json:"network,omitempty"`

	// Actions go to Session, with Rights, and their answers to Chat. Ticket marks the runs that they start.
	Chat    channel.Address `json:"chat,omitzero"`
	Session string          `json:"session"`
	Rights  plugin.Rights   `json:"rights"`
	Ticket  string          `json:"ticket"`
}

// link is an entry of an agent's list of pages.
type link struct {
	Name   string `json:"name"`
	Secret string `json:"secret"`
}

// idOf is what a page's content may know: it opens that content, but sends no action.
func idOf(secret string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(secret))) }

func pageKey(id string) string     { return "canvas/page/" + id }
func linksKey(agent string) string { return "canvas/links/" + agent }

func (l link) path() string { return Path + l.Secret + "/" }

// Pages lists an agent's pages, the one changed last first. Each path is the key to its page.
func (h *Host) Pages(ctx context.Context, agent string) (pages []protocol.CanvasPage, _ error) {
	var links []link
	err := h.load(ctx, linksKey(agent), &links)
	for _, l := range slices.Backward(links) {
		pages = append(pages, protocol.CanvasPage{Name: l.Name, Path: l.path()})
	}
	return pages, err
}

func (h *Host) load(ctx context.Context, key string, into any) error {
	data, err := h.Values.Value(ctx, key)
	if err != nil || data == nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (h *Host) save(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return h.Values.SetValue(ctx, key, data)
}

// put makes a link the newest of its agent's, or with a nil page removes it. It needs h.writing.
func (h *Host) put(ctx context.Context, agent string, links []link, l link, p *page) error {
	defer h.wake(false)
	if news, ok := h.Values.(store.News); ok {
		defer news.Publish(newsTopic, nil)
	}
	links = slices.DeleteFunc(links, func(other link) bool { return other == l })
	gone := []link{l}
	if p != nil {
		links = append(links, l)
		over := max(len(links)-maxPages, 0)
		gone, links = links[:over], links[over:]
	}
	// In this order, a crash leaves no page that cannot be removed.
	for _, old := range gone {
		if err := h.Values.SetValue(ctx, pageKey(idOf(old.Secret)), nil); err != nil {
			return err
		}
	}
	if err := h.save(ctx, linksKey(agent), links); err != nil || p == nil {
		return err
	}
	return h.save(ctx, pageKey(idOf(l.Secret)), p)
}

// Close ends the requests that wait for a change, which would hold up a server's shutdown.
func (h *Host) Close() { h.wake(true) }

func (h *Host) wake(closing bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed = h.closed || closing; h.changed != nil {
		close(h.changed)
		h.changed = nil
	}
	if closing && h.deafen != nil {
		h.deafen()
	}
}

// nextChange is nil once the host is closed.
func (h *Host) nextChange() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.changed == nil && !h.closed {
		h.changed = make(chan struct{})
		if news, ok := h.Values.(store.News); ok && h.deafen == nil {
			h.deafen = news.Subscribe(newsTopic, func([]byte) { h.wake(false) })
		}
	}
	return h.changed
}
