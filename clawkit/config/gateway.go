package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPort = 18789
	devPort     = 19001
)

// Gateway is the settings of the control plane, with the defaults applied.
type Gateway struct {
	// Mode is "local", "remote" or empty.
	Mode string
	// Bind is "loopback", "lan", "tailnet", "auto" or "custom"; [Gateway.Host] resolves it.
	Bind, CustomBindHost string
	Port                 int
	// CertFile and KeyFile are set if TLS is on.
	CertFile, KeyFile string
	TrustedProxies    []netip.Prefix
	Auth              GatewayAuth
	// Err is a [*SecretError] if the secret that Auth names cannot be had. The gateway must then not start.
	Err error

	AllowedOrigins []string
	// ControlUI is whether that is served, at BasePath, which is empty or starts with "/" and does not end with one.
	ControlUI bool
	BasePath  string
	// ChatCompletions and Responses turn on those HTTP endpoints.
	ChatCompletions, Responses bool
	// AllowTools and DenyTools amend the tools that /tools/invoke refuses by default.
	AllowTools, DenyTools []string
	// Reload is whether edits apply while serving.
	Reload bool
	// AutoApproveLocal is whether devices on this machine pair unasked.
	AutoApproveLocal bool
	// AllowCommands and DenyCommands amend the commands that nodes may be given.
	AllowCommands, DenyCommands []string
	// PublicOrigin, if set, is where other machines reach the gateway, as in "https://host".
	PublicOrigin string
}

// GatewayAuth is how clients prove who they are.
type GatewayAuth struct {
	// Mode is "token", "password", "none" or "trusted-proxy".
	Mode string
	// Token and Password are set only for their mode, and Password for "trusted-proxy" too. An empty one was not configured.
	Token, Password string

	// UserHeader, RequiredHeaders, AllowUsers and AllowLoopbackProxy are for "trusted-proxy".
	UserHeader                  string
	RequiredHeaders, AllowUsers []string
	AllowLoopbackProxy          bool

	// MaxAttempts failures within Window lock an address out for Lockout.
	MaxAttempts     int
	Window, Lockout time.Duration
	ExemptLoopback  bool
}

// Host returns the address to listen on.
func (g Gateway) Host() (string, error) {
	switch g.Bind {
	case "lan":
		return "0.0.0.0", nil
	case "custom":
		return g.CustomBindHost, nil
	case "tailnet":
		return tailnetAddress()
	}
	return "127.0.0.1", nil
}

func tailnetAddress() (string, error) {
	addresses, err := net.InterfaceAddrs()
	for _, address := range addresses {
		if own, err := netip.ParsePrefix(address.String()); err == nil && netip.MustParsePrefix("100.64.0.0/10").Contains(own.Addr()) {
			return own.Addr().String(), nil
		}
	}
	return "", errors.Join(errors.New(`gateway.bind is "tailnet", but this machine has no Tailscale address; start Tailscale, or bind to "loopback"`), err)
}

// pendingGateway is a gateway whose secrets have not been fetched.
type pendingGateway struct {
	Gateway
	token, password secret
	remote          remoteGateway
}

func (l *loader) gateway() (p pendingGateway) {
	section := l.root.get("gateway").later(laterGateway)
	ui, endpoints := section.get("controlUi").later(laterControlUI), section.get("http").later("securityHeaders").get("endpoints")
	nodes := section.get("nodes").later(laterNodes)
	p.Gateway = Gateway{
		Mode:             oneOf(section.get("mode"), "local", "remote"),
		Port:             l.port(section.get("port")),
		TrustedProxies:   prefixes(section.get("trustedProxies")),
		AllowedOrigins:   origins(ui.get("allowedOrigins")),
		ControlUI:        !ui.get("enabled").isFalse(),
		BasePath:         strings.TrimSuffix("/"+strings.Trim(ui.get("basePath").str(), "/ "), "/"),
		ChatCompletions:  endpoints.get("chatCompletions").later(anyKey).get("enabled").isTrue(),
		Responses:        endpoints.get("responses").later(anyKey).get("enabled").isTrue(),
		AllowTools:       section.get("tools").strict().get("allow").strs(),
		DenyTools:        section.get("tools.deny").strs(),
		Reload:           oneOf(section.get("reload").later("debounceMs deferralTimeoutMs").get("mode"), "hybrid", "off", "hot", "restart") != "off",
		AutoApproveLocal: !nodes.get("pairing").later("autoApproveCidrs sshVerify").get("autoApproveLocal").isFalse(),
		AllowCommands:    slices.Concat(nodes.get("commands").strict().get("allow").strs(), nodes.get("allowCommands").strs()),
		DenyCommands:     slices.Concat(nodes.get("commands.deny").strs(), nodes.get("denyCommands").strs()),
		PublicOrigin:     publicOrigin(section.get("publicOrigin")),
	}
	p.Bind, p.CustomBindHost = bind(section)
	tls := section.get("tls").later("autoGenerate caPath").silent("certPath keyPath")
	if tls.get("enabled").isTrue() {
		if p.CertFile, p.KeyFile = tls.get("certPath").filePath(), tls.get("keyPath").filePath(); p.CertFile == "" || p.KeyFile == "" {
			p.Err = tls.noSecret("TLS is on, and no certificate is made for you", "set certPath and keyPath")
		}
	}
	l.gatewayAuth(section.get("auth").later("allowTailscale identityScopes"), &p)
	p.remote = l.remoteGateway(section.get("remote").later(laterRemote))
	return p
}

func (l *loader) port(n *node) int {
	port := n.count(1)
	if port > 65535 {
		n.fail("this is not a port", "write a whole number from 1 to 65535")
	}
	if text := strings.TrimSpace(l.env.vars["OPENCLAW_GATEWAY_PORT"]); text != "" {
		fromEnv, err := strconv.ParseUint(text, 10, 16)
		if port = int(fromEnv); err != nil || port == 0 {
			l.add(&Error{Location{Key: "OPENCLAW_GATEWAY_PORT"}, "this variable is not a port", "set it to a whole number from 1 to 65535, or unset it"})
		}
	}
	if l.env.dev {
		return cmp.Or(port, devPort)
	}
	return cmp.Or(port, defaultPort)
}

func bind(section *node) (mode, customHost string) {
	n, customHost := section.get("bind"), strings.Trim(section.get("customBindHost").str(), "[] ")
	switch strings.ToLower(strings.TrimSpace(n.str())) { // it used to take addresses
	case "0.0.0.0", "::", "[::]", "*":
		return "lan", customHost
	case "127.0.0.1", "localhost", "::1", "[::1]":
		return "loopback", customHost
	}
	mode = cmp.Or(oneOf(n, "loopback", "lan", "tailnet", "auto", "custom"), "loopback")
	if mode == "custom" && customHost == "" {
		n.fail("there is no address to bind to", "set gateway.customBindHost first")
	}
	return mode, customHost
}

// origins leaves out what no browser sends, as that would keep the gateway from starting.
func origins(list *node) (all []string) {
	for _, n := range list.elements() {
		text := strings.TrimSpace(n.str())
		if u, err := url.Parse(text); text == "*" || err == nil && u.Scheme != "" && u.Host != "" && u.User == nil {
			all = append(all, text)
		} else {
			n.warn(`this admits no page; write it like "https://example.com"`)
		}
	}
	return all
}

func publicOrigin(n *node) string {
	text := strings.TrimRight(strings.TrimSpace(n.str()), "/")
	if u, err := url.Parse(text); text != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil) {
		n.fail("this is not a web address", `write it like "https://example.com"`)
	}
	return text
}

func prefixes(list *node) (all []netip.Prefix) {
	for _, n := range list.elements() {
		text := strings.TrimSpace(n.str())
		if address, err := netip.ParseAddr(text); err == nil {
			text = fmt.Sprint(address.Unmap(), "/", address.Unmap().BitLen())
		}
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			n.fail("this is not an IP address or range", `write it like "10.0.0.1" or "10.0.0.0/8"`)
		}
		all = append(all, prefix)
	}
	return all
}

func (l *loader) gatewayAuth(section *node, p *pendingGateway) {
	limit, proxy := section.get("rateLimit"), section.get("trustedProxy").later("deviceAutoApprove")
	p.Auth = GatewayAuth{
		Mode:               oneOf(section.get("mode"), "token", "password", "none", "trusted-proxy"),
		UserHeader:         strings.TrimSpace(proxy.get("userHeader").str()),
		RequiredHeaders:    proxy.get("requiredHeaders").strs(),
		AllowUsers:         proxy.get("allowUsers").strs(),
		AllowLoopbackProxy: proxy.get("allowLoopback").isTrue(),
		MaxAttempts:        cmp.Or(limit.get("maxAttempts").count(1), 10),
		Window:             time.Duration(cmp.Or(limit.get("windowMs").count(1), 60_000)) * time.Millisecond,
		Lockout:            time.Duration(cmp.Or(limit.get("lockoutMs").count(1), 300_000)) * time.Millisecond,
		ExemptLoopback:     !limit.get("exemptLoopback").isFalse(),
	}
	token, password := l.secret(section.get("token")), l.secret(section.get("password"))
	p.token, p.password = firstSecret(token, l.env.optional(tokenVariable)), firstSecret(password, l.env.optional(passwordVariable))
	switch {
	case p.Auth.Mode == "trusted-proxy" && (p.Auth.UserHeader == "" || len(p.TrustedProxies) == 0):
		section.get("mode").fail("it is not said which proxy to trust", "set gateway.trustedProxies and gateway.auth.trustedProxy.userHeader first")
	case p.Auth.Mode != "":
	case token != nil && password != nil:
		section.fail("both a token and a password are set", `choose one with mode: "token" or "password"`)
	case password != nil || p.token == nil && p.password != nil:
		p.Auth.Mode = "password"
	default:
		p.Auth.Mode = "token"
	}
	if p.Auth.Mode == "password" && p.password == nil {
		p.password = l.env.secret(section, passwordVariable)
	}
}

func (p pendingGateway) resolve(ctx context.Context) Gateway {
	var err error
	switch p.Auth.Mode {
	case "token":
		p.Auth.Token, err = p.token.orNone(ctx)
	case "password", "trusted-proxy":
		p.Auth.Password, err = p.password.orNone(ctx)
	}
	p.Err = cmp.Or(p.Err, err)
	return p.Gateway
}

// firstSecret returns the first that is configured, if any.
func firstSecret(secrets ...secret) secret {
	if i := slices.IndexFunc(secrets, func(s secret) bool { return s != nil }); i >= 0 {
		return secrets[i]
	}
	return nil
}
