// Package gateway serves the control plane: protocol v4 over WebSocket, and HTTP routes behind the same login.
//
// A [Server] is an [http.Handler] that knows nothing of bots. It handles logins, device pairing, nodes, presence
// and delivery; its user adds methods with [Handle], routes with [Server.HandleHTTP] and events with [Publish].
package gateway

import (
	"cmp"
	"container/list"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Options are what a [Server] keeps for life, and its first [Settings].
type Options struct {
	Settings Settings
	// Values keeps paired devices. Nil keeps them in memory.
	Values store.Values
	// Logger is silent if nil.
	Logger *slog.Logger
	// Version is shown to clients. Empty means "dev".
	Version string
	// Failing names what keeps the service from being ready, for /readyz. Nil means always ready.
	Failing func(ctx context.Context) []string
	// Snapshot gives each login its Health, SessionDefaults, ConfigPath and StateDir, so it should be quick.
	// The server fills in the rest, and leaves out what the client's scopes do not cover.
	Snapshot func(ctx context.Context) protocol.Snapshot
	// InvitationURL, if set, makes the link for the token of an invitation.
	InvitationURL func(token string) string
	// TickInterval is 30 seconds if zero.
	TickInterval time.Duration
}

// Server is a gateway. Its methods are safe to call at any time, from any goroutine.
type Server struct {
	options Options
	log     *slog.Logger
	limits  limits
	bootID  string
	started time.Time
	// life is the handlers' context.
	life    context.Context
	endLife context.CancelFunc
	running sync.WaitGroup // sockets and handlers

	policy      atomic.Pointer[policy]
	methods     methods
	routes      http.ServeMux
	others      atomic.Pointer[OtherRoutes]
	failures    failures
	lobby       lobby
	devices     devices
	invitations store.Values
	invokes     invokes
	outcomes    outcomes
	counts      counts

	presenceDue                    atomic.Bool
	presenceVersion, healthVersion atomic.Int64

	mu         sync.RWMutex
	draining   bool
	sockets    map[*Conn]struct{} // logged in or not
	members    list.List          // of *Conn: those logged in, newest first
	servers    []*http.Server
	collectors []func(context.Context, *Metrics)
}

// limits are the bounds that tests shorten.
type limits struct {
	handshake time.Duration
	silence   time.Duration // for a pong, or for a write to make progress
	buffered  int
}

// New returns a server. It starts no goroutine and reads no storage until a client comes.
func New(options Options) (*Server, error) {
	options.Version = cmp.Or(options.Version, "dev")
	options.TickInterval = cmp.Or(options.TickInterval, protocol.TickInterval)
	s := &Server{
		options: options,
		log:     cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		limits:  limits{handshake: 15 * time.Second, silence: 25 * time.Second, buffered: protocol.MaxBufferedBytes},
		bootID:  rand.Text(),
		started: time.Now(),
		sockets: map[*Conn]struct{}{},
	}
	if err := s.Update(options.Settings); err != nil {
		return nil, err
	}
	s.life, s.endLife = context.WithCancel(context.Background())
	s.devices.values = options.Values
	if s.invitations = s.devices.values; s.invitations == nil {
		s.invitations = store.NewMemory()
	}
	s.shareDevices()
	s.serveProbes()
	s.HandleHTTP("GET /metrics", http.HandlerFunc(s.serveMetrics))
	s.servePresence()
	s.serveDevices()
	s.serveInvitations()
	s.serveNodes()
	s.Announce(protocol.Challenge.Name, protocol.Tick.Name, protocol.Shutdown.Name)
	return s, nil
}

// Update puts new settings into effect. Connections that logged in with a secret, a mode or an origin
// that no longer holds are closed with code 4001. After an error the old settings stay.
func (s *Server) Update(settings Settings) error {
	next, err := newPolicy(settings)
	if err != nil {
		return err
	}
	s.policy.Store(next)
	s.evictStale()
	return nil
}

// Shutdown tells each client the reason, closes its socket with code 1012, and stops what [Server.Serve] started.
// Requests in flight get a second to answer before their context ends. It returns when they all have
// returned, or when ctx ends.
func (s *Server) Shutdown(ctx context.Context, reason string) error {
	Publish(s, protocol.Shutdown, protocol.ShutdownEvent{Reason: cmp.Or(reason, "gateway stopping")})
	s.mu.Lock()
	s.draining = true
	servers := s.servers
	for c := range s.sockets {
		c.end(websocket.StatusServiceRestart, "service restart")
	}
	s.mu.Unlock()

	defer s.endLife()
	defer time.AfterFunc(answerGrace, s.endLife).Stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, server := range servers {
			if server.Shutdown(ctx) != nil {
				_ = server.Close()
			}
		}
		s.running.Wait()
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) isDraining() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.draining
}

func now() int64 { return time.Now().UnixMilli() }
