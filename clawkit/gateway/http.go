package gateway

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// ServeHTTP takes WebSocket upgrades at any path, and serves the HTTP routes.
// To mount the gateway under a path, wrap it in [http.StripPrefix].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.serveSocket(w, r)
		return
	}
	if !strings.HasPrefix(r.URL.Path, "/") { // a stripped prefix took the slash, and the mux would redirect out of the mount
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = "/"+r.URL.Path, ""
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.handlerOf(r).ServeHTTP(w, r)
}

// OtherRoutes finds the handler of a path, or nil. A public one is served without a login, and checks its callers itself.
type OtherRoutes func(path string) (handler http.Handler, public bool)

// SetOtherRoutes serves paths that the server has no route for, other than one for all of "/".
// A handler that is not public is guarded as by [Server.HandleHTTP], and does not see the credentials.
func (s *Server) SetOtherRoutes(find OtherRoutes) { s.others.Store(&find) }

func (s *Server) handlerOf(r *http.Request) http.Handler {
	find := s.others.Load()
	if find == nil || s.HasRoute(r.URL.Path) || strings.TrimSuffix(r.URL.Path, "/") != strings.TrimSuffix(path.Clean(r.URL.Path), "/") {
		return &s.routes
	}
	handler, public := (*find)(r.URL.Path)
	switch {
	case handler == nil:
		return &s.routes
	case public:
		return handler
	}
	return s.guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.Header.Del("Authorization")
		r.Header.Del("Cookie")
		handler.ServeHTTP(w, r)
	}))
}

// HasRoute reports whether the server has a route of its own for a path, for GET or POST.
func (s *Server) HasRoute(path string) bool {
	return slices.ContainsFunc([]string{http.MethodGet, http.MethodPost}, func(method string) bool {
		_, pattern := s.routes.Handler(&http.Request{Method: method, URL: &url.URL{Path: path}})
		return pattern != "" && pattern != "/" && pattern != "GET /"
	})
}

// HandleHTTP adds a route, with a pattern of [http.ServeMux]. The handler gets only requests from an allowed
// origin that carry the shared secret as a bearer token, or that the auth mode admits otherwise.
// Such a caller holds every scope.
func (s *Server) HandleHTTP(pattern string, handler http.Handler) {
	s.routes.Handle(pattern, s.guard(handler))
}

func (s *Server) guard(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch refusal := s.authorize(r); {
		case refusal == nil && s.isDraining():
			writeProblem(w, http.StatusServiceUnavailable, "unavailable", "the gateway is shutting down")
		case refusal == nil:
			handler.ServeHTTP(w, r)
		case refusal.Details.Code == protocol.OriginNotAllowed:
			writeProblem(w, http.StatusForbidden, "forbidden", refusal.Message)
		case refusal.Details.Code == protocol.RateLimited:
			w.Header().Set("Retry-After", strconv.FormatInt((refusal.RetryAfterMs+999)/1000, 10))
			writeProblem(w, http.StatusTooManyRequests, "rate_limited", refusal.Message)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeProblem(w, http.StatusUnauthorized, "unauthorized", refusal.Message)
		}
	})
}

func (s *Server) authorize(r *http.Request) *protocol.Error {
	p := s.policy.Load()
	from := p.peerOf(r)
	// Another site's image or link has no Origin, but the browser says where it is from.
	site := r.Header.Get("Sec-Fetch-Site")
	if !p.allowsOrigin(from) || from.origin == "" && (site == "cross-site" || site == "same-site") {
		return originRefusal()
	}
	var given protocol.Credentials
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given.Token = secret
	}
	_, refusal := s.authenticate(p, from, r.Header, given, nil)
	return refusal
}

func (s *Server) serveProbes() {
	live := func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, json.RawMessage(`{"ok":true,"status":"live"}`))
	}
	s.routes.HandleFunc("GET /healthz", live)
	s.routes.HandleFunc("GET /health", live)
	s.routes.HandleFunc("GET /readyz", s.serveReady)
	s.routes.HandleFunc("GET /ready", s.serveReady)
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	var failing protocol.List[string]
	if s.isDraining() {
		failing = []string{"gateway-draining"}
	} else if s.options.Failing != nil {
		failing = s.options.Failing(r.Context())
	}
	status, body := http.StatusOK, map[string]any{"ready": len(failing) == 0}
	if len(failing) > 0 {
		status = http.StatusServiceUnavailable
	}
	p := s.policy.Load()
	if from := p.peerOf(r); from.localProgram() && p.ownsName(from.host) || r.Header.Get("Authorization") != "" && s.authorize(r) == nil {
		body["failing"], body["uptimeMs"] = failing, time.Since(s.started).Milliseconds()
	}
	writeJSON(w, status, body)
}

// writeProblem writes an error in the shape that OpenAI clients read.
func writeProblem(w http.ResponseWriter, status int, kind, message string) {
	writeJSON(w, status, map[string]any{"ok": false, "error": map[string]string{"type": kind, "message": message}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
