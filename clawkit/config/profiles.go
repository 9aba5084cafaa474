package config

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/oauth"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
)

const profilesFile = "auth-profiles.json"

// profile is an auth profile, as the config lists it or as OpenClaw has stored it.
type profile struct {
	id, provider       string
	kind               string // "oauth", "token" or "api_key"
	tokenURL, clientID string
	lastUsed           float64

	key   secret
	login *oauth.Login
	err   error
}

// auth is the profiles of the config, or of one file.
type auth struct {
	profiles []profile
	order    map[string][]string // profile ids by provider
	err      error               // why the file cannot be read
}

func (a auth) find(id string) (profile, bool) {
	i := slices.IndexFunc(a.profiles, func(p profile) bool { return p.id == id })
	if i < 0 {
		return profile{}, false
	}
	return a.profiles[i], true
}

// authFiles reads OpenClaw's profiles when they are first needed.
type authFiles struct {
	loader *loader
	mu     sync.Mutex
	byName map[string]auth
	logins map[string]*oauth.Login // by refresh token, as agents may hold copies of one profile
}

func (l *loader) auth() (a auth) {
	section := l.root.get("auth").later("cooldowns")
	for _, n := range section.get("profiles").members() {
		p := readProfile(n.silent("email displayName"))
		if mode := oneOf(n.get("mode"), "api_key", "token", "oauth", "aws-sdk"); mode != "aws-sdk" {
			a.profiles = append(a.profiles, p)
		}
	}
	a.order = readOrder(section.get("order"))
	return a
}

func readProfile(n *node) profile {
	owner, _, _ := strings.Cut(n.key, ":")
	p := profile{id: n.key, provider: strings.ToLower(strings.TrimSpace(cmp.Or(n.get("provider").str(), owner))),
		tokenURL: n.get("tokenUrl").str(), clientID: n.get("clientId").str()}
	if p.tokenURL != "" && origin(p.tokenURL) == "" {
		n.get("tokenUrl").fail("this is not a web address", `write it as "https://host/oauth/token"`)
	}
	return p
}

func readOrder(n *node) map[string][]string {
	order := map[string][]string{}
	for _, list := range n.members() {
		order[strings.ToLower(strings.TrimSpace(list.key))] = list.strs()
	}
	return order
}

func (l *loader) agentDir(id string) string { return filepath.Join(l.StateDir, "agents", id, "agent") }

// ImportedAuth is the file that holds an agent's profiles from OpenClaw's databases. It counts before OpenClaw's own file.
func (p Paths) ImportedAuth(agent string) string {
	return filepath.Join(p.StateDir, "clawkit", "auth", sessionkey.AgentID(agent)+".json")
}

// storedAuth returns an agent's own profiles, and then those of the main agent, which all inherit.
func (c *catalog) storedAuth(agent Agent) []auth {
	f := &c.files
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byName == nil {
		f.byName, f.logins = map[string]auth{}, map[string]*oauth.Login{}
	}
	var files []auth
	main := f.loader.agentDir(sessionkey.DefaultAgent)
	names := []string{f.loader.ImportedAuth(agent.ID), filepath.Join(cmp.Or(agent.dir, main), profilesFile), f.loader.ImportedAuth(sessionkey.DefaultAgent), filepath.Join(main, profilesFile)}
	for i, name := range names {
		if _, read := f.byName[name]; !read {
			f.byName[name] = c.readAuthFile(name)
		}
		if !slices.Contains(names[:i], name) {
			files = append(files, f.byName[name])
		}
	}
	return files
}

func (c *catalog) readAuthFile(name string) (a auth) {
	text, err := readText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return a
	}
	if err != nil {
		return auth{err: &SecretError{Location: Location{File: name}, Problem: err.Error(), Remedy: remedyUnreadable}}
	}
	// The file is not ours, so a fault in it costs only the profiles that it touches.
	l := *c.files.loader
	l.report = report{}
	fault := func() error {
		first, ok := errors.AsType[*Error](l.err())
		if l.errs = nil; !ok {
			return nil
		}
		return &SecretError{Location: first.Location, Problem: first.Problem, Remedy: first.Remedy}
	}
	root := (&includer{loader: &l}).parse(&file{loader: &l, name: name, text: text}, nil)
	profiles := root.get("profiles").members()
	a.order = readOrder(root.get("order"))
	a.err = fault()
	for _, n := range profiles {
		p := c.storedProfile(&l, n)
		p.lastUsed = root.peek("usageStats").peek(p.id).peek("lastUsed").amount()
		p.err = cmp.Or(fault(), p.err)
		a.profiles = append(a.profiles, p)
	}
	return a
}

func (c *catalog) storedProfile(l *loader, n *node) profile {
	p := readProfile(n)
	p.kind = oneOf(layers{n}.get("type", "mode"), "oauth", "token", "api_key")
	p.key = l.secret(layers{n}.get("keyRef", "tokenRef", "key", "apiKey", "token", "access"))
	token := oauth.Token{Access: n.get("access").scalar(), Refresh: n.get("refresh").scalar()}
	if ms := n.get("expires").amount(); ms > 0 {
		token.Expires = time.UnixMilli(int64(min(ms, 1<<47)))
	}
	listed, _ := c.auth.find(p.id)
	named := findNamed(p.provider)
	endpoint := cmp.Or(listed.tokenURL, p.tokenURL, named.tokenURL)
	switch {
	case p.kind == "oauth" && token.Refresh != "" && endpoint != "":
		if c.files.logins[token.Refresh] == nil {
			c.files.logins[token.Refresh] = &oauth.Login{Token: token, URL: endpoint,
				ClientID: cmp.Or(listed.clientID, p.clientID, named.clientID), JSON: named.api == apiAnthropic && endpoint == named.tokenURL}
		}
		p.login = c.files.logins[token.Refresh]
	case p.kind == "oauth" && p.provider == "openai":
		p.err = n.noSecret("a ChatGPT sign-in does not open OpenAI's API", "use an API key")
	case p.key == nil:
		p.err = n.noSecret("the profile holds no secret", "add it again in OpenClaw, or use an API key")
	case !token.Expires.IsZero() && time.Now().After(token.Expires):
		p.err = n.noSecret("the profile has expired", "sign in again in OpenClaw, or use an API key")
	}
	return p
}

// profilesOf returns a provider's profiles, best first, and whether the user has set that order.
func (c *catalog) profilesOf(p provider, files []auth) (profiles []profile, ordered bool) {
	var ids []string
	for _, a := range append(slices.Clip(files), c.auth) {
		if len(ids) == 0 {
			ids = a.order[p.id]
		}
		if a.err != nil {
			profiles = append(profiles, profile{id: "auth-profiles.json", err: a.err})
		}
	}
	if ordered = len(ids) > 0; !ordered {
		ids = c.auth.idsOf(p.id)
	}
	// A profile that nothing names neither joins an apiKey nor goes to another host.
	if len(ids) == 0 && p.apiKey == nil && !p.moved() {
		for _, a := range files {
			ids = append(ids, a.idsOf(p.id)...)
		}
	}
	for i, id := range ids {
		if !slices.Contains(ids[:i], id) {
			profiles = append(profiles, storedFor(p.id, id, files))
		}
	}
	if !ordered {
		kinds := []string{"api_key", "token", "oauth"}
		slices.SortStableFunc(profiles, func(a, b profile) int {
			return cmp.Or(slices.Index(kinds, b.kind)-slices.Index(kinds, a.kind), cmp.Compare(a.lastUsed, b.lastUsed))
		})
	}
	return profiles, ordered
}

func (a auth) idsOf(provider string) (ids []string) {
	for _, p := range a.profiles {
		if p.provider == provider {
			ids = append(ids, p.id)
		}
	}
	return ids
}

func storedFor(provider, id string, files []auth) profile {
	for _, a := range files {
		if p, found := a.find(id); found && p.provider == provider {
			return p
		}
	}
	return profile{id: id, err: &SecretError{Location: Location{Key: "profile " + id},
		Problem: "auth-profiles.json holds no such profile of " + provider, Remedy: "if it is in OpenClaw's database, run: openclaw import"}}
}

func (p profile) credential(ctx context.Context) Credential {
	c := Credential{Name: p.id, Err: p.err}
	if c.Err != nil {
		return c
	}
	if c.Login = p.login; c.Login == nil {
		c.Key, c.Err = p.key(ctx)
	}
	return c
}
