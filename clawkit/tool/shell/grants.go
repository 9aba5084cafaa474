package shell

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// reach is how far a command can go.
type reach int

// The values are stored.
const (
	inSandbox reach = iota + 1
	withNetwork
	onHost
)

func (r reach) String() string {
	return [...]string{inSandbox: "in the sandbox", withNetwork: "with network access", onHost: "outside the sandbox"}[r]
}

const grantsKey = "exec/allowed/" // by agent

// A grant is named by a program's path, or as "skill:name", or as "skill:name at site".
const skillPrefix, siteJoint = "skill:", " at "

// grant is a lasting approval.
type grant struct {
	Reach reach `json:"reach"`
	// Of is what must not have changed: the target of a program's links, or a skill's digest.
	Of string    `json:"of"`
	At time.Time `json:"at"`
}

type grants struct {
	values store.Values
	key    string
	life   time.Duration

	mu   sync.Mutex
	text []byte // where there is no store
}

func (g *grants) all(ctx context.Context) (map[string]grant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.load(ctx)
}

func (g *grants) load(ctx context.Context) (all map[string]grant, err error) {
	all = map[string]grant{}
	if g.values != nil {
		g.text, err = g.values.Value(ctx, g.key)
	}
	if err == nil && len(g.text) > 0 {
		err = json.Unmarshal(g.text, &all)
	}
	if err != nil {
		return nil, fmt.Errorf("reading what the owner has allowed: %w", err)
	}
	maps.DeleteFunc(all, func(_ string, one grant) bool { return g.life > 0 && time.Since(one.At) > g.life })
	return all, nil
}

func (g *grants) add(ctx context.Context, more map[string]grant) error {
	return g.change(ctx, func(all map[string]grant) {
		for name, one := range more {
			one.At = time.Now()
			all[name] = one
		}
	})
}

func (g *grants) change(ctx context.Context, edit func(all map[string]grant)) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	all, err := g.load(ctx)
	if err != nil {
		return err
	}
	edit(all)
	if g.text, err = json.Marshal(all); err != nil || g.values == nil {
		return err
	}
	return g.values.SetValue(ctx, g.key, g.text)
}

// Allow keeps an "allow-always" outside the sandbox for the program at an absolute path, among the
// values that a configured agent runs on. Like any, it covers no shell, interpreter or wrapper.
func Allow(ctx context.Context, values store.Values, agent, program string) error {
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return err
	}
	return (&grants{values: values, key: grantsKey + agent}).add(ctx, map[string]grant{program: {Reach: onHost, Of: target}})
}
