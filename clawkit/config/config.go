// Package config turns an OpenClaw config file into the arguments of clawkit's
// constructors. It reads no environment but the one that it is given, and
// changes none. docs/configuration.md lists the keys.
package config

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/usage"
)

// Options is the world in which a config is read.
type Options struct {
	// Environ holds "NAME=value" entries, as [os.Environ] returns them.
	Environ []string
	// Home is the user's home directory. Empty means HOME, or Windows's USERPROFILE, in Environ.
	Home string
	// Dir is the working directory, the base of relative paths. Empty reads no ./.env.
	Dir string
	// Profile selects ~/.openclaw-<Profile>. Empty means OPENCLAW_PROFILE in Environ.
	Profile string
	// Dev selects the profile "dev", unless Profile names one, and the port 19001.
	Dev bool
	// Plugins provides the channels and model APIs that exist. Nil means none.
	Plugins *plugin.Registry
}

// Config is a loaded config. It may be read, and its methods called, concurrently.
type Config struct {
	Paths
	// Missing is whether File does not exist, which is the same as an empty config.
	Missing bool
	// Warnings are whole sentences for the operator. They hold no secrets.
	Warnings []string
	// Files lists what to watch for changes: the config, its includes, .env files and secret files. Not all exist.
	Files    []string
	LogLevel slog.Level
	// LogFile is empty if it is unset.
	LogFile string
	Gateway Gateway
	// Database is the PostgreSQL database that replicas share.
	Database Database

	Gate       route.Gate
	Router     route.Router
	Chat       Chat
	Automation Automation
	// Agents is never empty, and holds every agent that Router can name.
	Agents []Agent
	// MaxConcurrent limits the runs at one time. Zero means unset.
	MaxConcurrent int
	// Accounts holds the enabled accounts of the channels that have a plugin.
	Accounts []Account
	// Plugins are those that this config finds, and what it says of them.
	Plugins Plugins
	// ContextEngine names a plugin's context engine. Empty means the built-in one.
	ContextEngine string
	// Caps holds the gateway's spend caps, and then each agent's.
	Caps []usage.Cap
	// Timezone is where the days and months of Caps begin. Nil means unset.
	Timezone *time.Location

	models *catalog
	loader *loader
}

// loader is the state of one [Load].
type loader struct {
	report
	Paths
	env     *environment
	environ []string // as the process was given it
	plugins *plugin.Registry
	sources *sources
	root    *node
	// opened counts the uses of each config and .env file.
	opened       map[string]int
	secretFiles  []string
	keyFiles     []string
	childEnviron func() []string
}

// Load finds and reads the config. A fault in a file is an [*Error]; several are
// joined. A secret that is not set fails only the account or model that needs it.
func Load(ctx context.Context, opts Options) (*Config, error) { return load(ctx, opts, nil) }

func load(ctx context.Context, opts Options, from *sources) (*Config, error) {
	l, err := newLoader(opts, from)
	if err != nil {
		return nil, err
	}
	c, accounts, gateway := l.read()
	if err := l.err(); err != nil {
		return nil, err
	}

	// Only a sound config gets to run the commands that fetch secrets.
	c.Accounts, c.Gateway, c.Warnings = resolveAccounts(ctx, accounts), gateway.resolve(ctx), l.allWarnings(l.File)
	c.Files = slices.AppendSeq(l.secretFiles, maps.Keys(l.opened))
	slices.Sort(c.Files)
	c.Files = slices.Compact(c.Files)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// newLoader reads the files and the environment. It returns a loader even with an error.
func newLoader(opts Options, from *sources) (l *loader, err error) {
	l = &loader{environ: opts.Environ, env: newEnvironment(opts), plugins: cmp.Or(opts.Plugins, &plugin.Registry{}), sources: from, opened: map[string]int{}}
	if l.Paths, err = l.env.locate(opts.Profile); err != nil {
		return l, err
	}
	l.readDotenvFiles()
	l.root = l.readConfigFile()
	if err := l.err(); err != nil {
		return l, err
	}
	l.root.silent(silentRoot).later(laterRoot)
	l.readEnvSection()
	return l, nil
}

// read makes a config of the tree, but for what needs secrets.
func (l *loader) read() (c *Config, accounts []pendingAccount, gateway pendingGateway) {
	plugins := l.readPlugins() // first, as it decides which channels and model APIs exist
	c = &Config{Plugins: plugins, Paths: l.Paths, Missing: l.root == nil, LogLevel: l.logLevel(), LogFile: l.root.get("logging.file").filePath(), models: l.catalog()}
	c.MaxConcurrent = l.root.get("agents.defaults.maxConcurrent").count(1)
	c.Router, c.Agents = l.routerAndAgents(c.models)
	c.ContextEngine, c.Timezone = l.contextEngine(), timezone(l.root.get("agents.defaults.userTimezone"))
	c.Caps = l.caps(l.root.get("spend"), "", c.Agents)
	for i, agent := range c.Agents {
		c.Caps = append(c.Caps, l.caps(agent.at.get("spend"), agent.ID, c.Agents[i:i+1])...)
	}
	c.Gate, accounts = l.channels()
	c.Chat, gateway = l.chat(c.Gate), l.gateway()
	c.Database = l.database()
	c.Automation = l.automation(c)
	for i := range c.Agents {
		l.readToolsets(&c.Agents[i])
	}
	c.loader, l.childEnviron = l, sync.OnceValue(l.withoutSecrets)
	l.audit()
	return c, accounts, gateway
}

func (l *loader) logLevel() slog.Level {
	names := []string{"trace", "debug", "info", "warn", "error", "fatal", "silent"}
	logging := l.root.get("logging").later(laterLogging)
	name := cmp.Or(oneOf(logging.get("consoleLevel"), names...), oneOf(logging.get("level"), names...))
	switch strings.ToLower(cmp.Or(l.env.vars["OPENCLAW_LOG_LEVEL"], name)) {
	case "trace", "debug":
		return slog.LevelDebug
	case "warn":
		return slog.LevelWarn
	case "error", "fatal":
		return slog.LevelError
	case "silent":
		return slog.LevelError + 4
	}
	return slog.LevelInfo
}
