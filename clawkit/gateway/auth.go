package gateway

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// credential is what a login rested on.
type credential int

const (
	bySecret credential = iota // the token or the password; in mode none, being on this machine
	byProxy
	byDeviceToken
	byInvitation
)

// authenticate is the one login check, for WebSocket and HTTP. The origin has been checked.
// Device is the grant of the device that the client has proven to be, or nil.
func (s *Server) authenticate(p *policy, from peer, header http.Header, given protocol.Credentials, device *grant) (by credential, refusal *protocol.Error) {
	wait := s.failures.attempt(p.rate, from.source(), func() bool {
		by, refusal = p.check(from, header, given, device)
		return refusal != nil && given != protocol.Credentials{}
	})
	if wait > 0 {
		refusal = unauthorized(protocol.RateLimited, "too many failed authentication attempts (retry later)", "wait_then_retry")
		refusal.Retryable, refusal.RetryAfterMs = true, wait.Milliseconds()+1
	}
	if refusal != nil {
		s.counts.refusedLogins.Add(1)
	}
	return by, refusal
}

func (p *policy) check(from peer, header http.Header, given protocol.Credentials, device *grant) (credential, *protocol.Error) {
	secret, missing, mismatch, name := cmp.Or(given.Password, given.Token), protocol.PasswordMissing, protocol.PasswordMismatch, "password"
	switch p.mode {
	case AuthNone:
		// Checked at each login, since the mode can change while a public address is bound.
		if from.local() || from.socket.IsLoopback() && p.trusts(from.socket) {
			return bySecret, nil
		}
		return 0, unauthorized(protocol.Unauthorized, `auth mode "none" admits only this machine (set a gateway token)`, "review_auth_configuration")
	case AuthTrustedProxy:
		if fault := p.proxyFault(from, header); fault == "" {
			return byProxy, nil
		} else if !from.local() || p.secret == nil {
			return 0, unauthorized(protocol.Unauthorized, fault, "review_auth_configuration")
		}
	case AuthToken:
		secret, missing, mismatch, name = cmp.Or(given.Token, given.Password), protocol.TokenMissing, protocol.TokenMismatch, "token"
	}
	switch {
	case matches(p.secret, secret):
		return bySecret, nil
	case device.accepts(given.DeviceToken) || device.accepts(given.Token):
		return byDeviceToken, nil
	case given.BootstrapToken != "" && secret == "":
		return 0, unauthorized(protocol.BootstrapTokenInvalid, "this sign-in link was used or has expired (get a new one)", "update_auth_credentials")
	case given.DeviceToken != "":
		return 0, unauthorized(protocol.DeviceTokenMismatch, "device token mismatch (log in with the gateway "+name+" to get a new one)", "update_auth_credentials")
	case strings.TrimSpace(secret) == "":
		return 0, unauthorized(missing, "gateway "+name+" missing (provide the gateway's auth "+name+")", "update_auth_configuration")
	}
	refusal := unauthorized(mismatch, "gateway "+name+" mismatch (provide the gateway's auth "+name+")", "update_auth_credentials")
	if device != nil && len(device.Digests) > 0 {
		refusal.Details.CanRetryWithDeviceToken, refusal.Details.RecommendedNextStep = new(true), "retry_with_device_token"
	}
	return 0, refusal
}

// proxyFault says why a request is not one that a trusted proxy vouches for, or nothing.
func (p *policy) proxyFault(from peer, header http.Header) string {
	if !p.trusts(from.socket) {
		return "the request did not come through a trusted proxy"
	}
	if from.socket.IsLoopback() && !p.proxyAuth.AllowLoopback {
		return "a proxy on this machine is trusted only with allowLoopback"
	}
	for _, name := range append([]string{p.proxyAuth.UserHeader}, p.proxyAuth.RequiredHeaders...) {
		if strings.TrimSpace(header.Get(name)) == "" {
			return "the proxy sent no " + name + " header"
		}
	}
	// A second value would be the client's own, passed on by a proxy that appends.
	users := header.Values(p.proxyAuth.UserHeader)
	if len(users) > 1 || len(p.proxyAuth.AllowUsers) > 0 && !slices.Contains(p.proxyAuth.AllowUsers, strings.TrimSpace(users[0])) {
		return "this user is not allowed"
	}
	return ""
}

func matches(want []byte, secret string) bool {
	return len(want) > 0 && subtle.ConstantTimeCompare(want, digest(secret)) == 1
}

func unauthorized(cause protocol.Cause, message, nextStep string) *protocol.Error {
	refusal := protocol.Refusal(cause, "unauthorized: "+message)
	refusal.Details.CanRetryWithDeviceToken, refusal.Details.RecommendedNextStep = new(false), nextStep
	return refusal
}

func originRefusal() *protocol.Error {
	return protocol.Refusal(protocol.OriginNotAllowed, "origin not allowed (open the page from the gateway's own address, or add it to allowedOrigins)")
}
