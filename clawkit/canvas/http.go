package canvas

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

var (
	//go:embed web/frame.html
	framePage string
	//go:embed web/bridge.html
	bridge string
	//go:embed web/a2ui.js.gz
	renderer string
)

const (
	// With no allow-same-origin, each document has an origin of its own, which the gateway refuses.
	isolated = "sandbox allow-scripts allow-forms; default-src 'none'; form-action 'none'; base-uri 'none'; "
	// The frame's frame-src also keeps the content from leaving for another site.
	framePolicy   = isolated + "script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 'self'; frame-src 'self'; frame-ancestors 'self'"
	contentPolicy = isolated + "script-src 'unsafe-inline' 'unsafe-eval' %[1]s %[2]s; style-src 'unsafe-inline' %[1]s; img-src data: blob: %[1]s; media-src data: blob: %[1]s; font-src data: %[1]s; connect-src data: %[1]s"

	maxAction        = 64 << 10
	actionsPerMinute = 30
	pollTime         = 25 * time.Second
)

// ServeHTTP serves the paths below [Path].
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", framePolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("Cache-Control", "no-store")
	header.Set("Access-Control-Allow-Origin", "*") // our own frame is a stranger too, and the path is the key
	key, part, found := strings.Cut(strings.TrimPrefix(r.URL.Path, Path), "/")
	id := idOf(key)
	switch key {
	case "a2ui.js":
		header.Set("Content-Type", "text/javascript; charset=utf-8")
		header.Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, renderer)
		return
	case "content":
		id, part = fmt.Sprintf("%.32s", part), key
	}
	changed := h.nextChange() // before the page is read, so that none is missed
	var p page
	switch err := h.load(r.Context(), pageKey(id), &p); {
	case err != nil:
		http.Error(w, "The page cannot be read.", http.StatusServiceUnavailable)
	case p.Version == "":
		http.Error(w, "There is no such page, or it was removed.", http.StatusNotFound)
	case !found: // a chat app has cut the slash off
		header.Set("Location", key+"/")
		w.WriteHeader(http.StatusFound)
	case part == "":
		writeHTML(w, framePage)
	case key == "content":
		p.serveContent(w)
	case part == "state":
		p.serveState(w, r, id, changed)
	case part == "action" && r.Method == http.MethodPost:
		h.serveAction(w, r, &p)
	default:
		http.NotFound(w, r)
	}
}

func writeHTML(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, text) // it fails only if the browser has gone
}

func (p *page) serveContent(w http.ResponseWriter) {
	content, sites, own := p.HTML, "", ""
	if p.Network {
		sites = "https:"
	}
	if content == "" {
		content, own = `<body><script src="../a2ui.js"></script>`, "'self'"
	}
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(contentPolicy, sites, own))
	writeHTML(w, bridge+content)
}

// serveState answers at once if the browser is behind. Otherwise it waits for a change, and has the browser ask again.
func (p *page) serveState(w http.ResponseWriter, r *http.Request, id string, changed <-chan struct{}) {
	if r.URL.Query().Get("after") != p.Version {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"name": p.Name, "id": id, "version": p.Version, "edition": p.Edition, "a2ui": p.A2UI})
		return
	}
	if changed == nil {
		http.Error(w, "The gateway is stopping.", http.StatusServiceUnavailable)
		return
	}
	select {
	case <-changed:
	case <-r.Context().Done():
	case <-time.After(pollTime):
	}
	w.WriteHeader(http.StatusNoContent)
}

func (h *Host) serveAction(w http.ResponseWriter, r *http.Request, p *page) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxAction))
	switch {
	case err != nil || !json.Valid(data):
		http.Error(w, "Not sent: a page can send JSON of up to 64 KiB.", http.StatusBadRequest)
		return
	case r.URL.Query().Get("edition") != p.Edition: // the content that sends it may have been written with other rights
		http.Error(w, "Not sent, as the page has changed.", http.StatusConflict)
		return
	case !h.admitAction():
		http.Error(w, "Not sent: that is too many in a minute.", http.StatusTooManyRequests)
		return
	}
	errand := plugin.Errand{
		Origin: fmt.Sprintf("the canvas page %q (%s)", p.Name, p.Ticket), Session: p.Session, Echo: p.Session, To: p.Chat, Rights: p.Rights, Data: string(data), Awaited: true,
		Text: "The user has acted on your page, and the payload is what it sent. Respond; to answer on the page, update it.",
	}
	if _, err := h.Bot.Run(r.Context(), errand); err != nil {
		http.Error(w, "Not sent: the assistant cannot take it now.", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "Sent.")
}

func (h *Host) admitAction() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.actions = slices.DeleteFunc(h.actions, func(at time.Time) bool { return time.Since(at) > time.Minute })
	if len(h.actions) >= actionsPerMinute {
		return false
	}
	h.actions = append(h.actions, time.Now())
	return true
}
