package config

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/internal/json5"
)

// environment is the variables and directories that a config is read with.
type environment struct {
	vars      map[string]string
	home, dir string
	dev       bool
	// dotenv is the file to recommend for a variable that is not set.
	dotenv string
	// withheld names the variables that ./.env offered and may not set.
	withheld []string
}

func newEnvironment(opts Options) *environment {
	e := &environment{vars: make(map[string]string, len(opts.Environ)), dir: opts.Dir, dev: opts.Dev}
	for _, entry := range opts.Environ {
		name, value, _ := strings.Cut(entry, "=")
		e.vars[name] = value
	}
	e.home = cmp.Or(opts.Home, e.vars["HOME"], e.vars["USERPROFILE"])
	e.home = cmp.Or(e.path(e.vars["OPENCLAW_HOME"]), e.home)
	return e
}

// offer sets a variable, unless a source that ranks higher has.
func (e *environment) offer(name, value string) {
	if e.vars[name] == "" {
		e.vars[name] = value
	}
}

func (l *loader) readDotenvFiles() {
	l.env.dotenv = l.Dotenv()
	if local := filepath.Join(l.env.dir, ".env"); l.env.dir != "" && local != l.env.dotenv {
		// This file may be any project's, so its faults are none of our business.
		text, _ := l.readFile(local)
		vars, _ := parseDotenv(text)
		for name, value := range vars {
			if isSensitive(name) {
				l.env.withheld = append(l.env.withheld, name)
			} else {
				l.env.offer(name, value)
			}
		}
	}

	text, err := l.readFile(l.env.dotenv)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.add(&Error{Location{File: l.env.dotenv}, err.Error(), remedyUnreadable})
	}
	vars, badLines := parseDotenv(text)
	for name, value := range vars {
		l.env.offer(name, value)
	}
	for _, line := range badLines[:min(len(badLines), maxReports)] {
		l.addWarning(Location{File: l.env.dotenv, Line: line}, "the line is ignored; write NAME=value with any quotes closed, or start a comment with #")
	}
}

// isSensitive reports whether a variable is a credential, or steers where
// credentials go or what runs. A directory that one happens to be in may set none.
func isSensitive(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	return slices.Contains([]string{"OPENCLAW", "CLAWDBOT", "LD", "DYLD", "NODE", "SSL", "XDG", "AWS"}, words[0]) ||
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"KEY", "KEYS", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIALS",
				"URL", "HOST", "ENDPOINT", "ADDR", "PROXY", "PATH", "HOME", "SHELL"}, word)
		})
}

func (l *loader) readEnvSection() {
	section := l.root.get("env").later("shellEnv")
	vars := section.get("vars").members()
	for _, old := range section.children() {
		if old.kind == json5.String {
			vars = append(vars, section.member(old.key))
		}
	}
	for _, v := range vars {
		// A value that needs an unset variable is itself unset.
		if value, unset := l.env.expand(v.scalar()); unset == "" {
			l.env.offer(v.key, value)
		}
	}
}

// expand replaces each ${NAME}. An unset one stays as it is, and the first such is named.
func (e *environment) expand(text string) (expanded, unset string) {
	if !strings.Contains(text, "${") {
		return text, ""
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return out.String() + text, unset
		}
		name := after[:len(after)-len(strings.TrimLeft(after, variableLetters))]
		rest, closed := strings.CutPrefix(after[len(name):], "}")
		switch {
		case !closed || !isVariable(name):
			out.WriteString(before + "${")
			rest = after
		case strings.HasSuffix(before, "$"):
			out.WriteString(before + "{" + name + "}")
		case e.vars[name] == "":
			unset = cmp.Or(unset, name)
			out.WriteString(before + "${" + name + "}")
		default:
			out.WriteString(before + e.vars[name])
		}
		text = rest
	}
}

const variableLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

func isVariable(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(name, variableLetters) == ""
}

// unset explains that what is at a location needs a variable.
func (e *environment) unset(at Location, name string) *SecretError {
	remedy := "set it in the environment or in " + e.dotenv
	if slices.Contains(e.withheld, name) {
		remedy += " (the working directory's .env may not set it)"
	}
	return &SecretError{Location: at, Variable: name, Problem: name + " is not set", Remedy: remedy}
}
