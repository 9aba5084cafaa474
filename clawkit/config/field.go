package config

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/internal/json5"
)

// fields reads the settings that the account's plugin declares.
func (l *loader) fields(app app, account accountSettings, p *pendingAccount) {
	for _, f := range app.Fields {
		if f.Kind == plugin.Secret {
			if fetch := l.credential(f, account); fetch != nil {
				p.secrets = append(p.secrets, keyedSecret{f, fetch})
				continue
			}
		} else if value := l.field(f, account, &p.Err); value != nil {
			p.set(f, value)
			continue
		}
		if f.Required && p.Err == nil {
			p.Err = l.missing(f, account.id, p.at)
		}
	}
}

func keysOf(f plugin.Field) []string { return append([]string{f.Key}, f.Aliases...) }

// field returns nil for a setting that is absent or blank. A variable that is not set goes into *unset.
func (l *loader) field(f plugin.Field, account accountSettings, unset *error) any {
	n := account.settings.get(keysOf(f)...)
	if section := account.settings[1]; n == nil && l.fromEnvironment(f, account) {
		n = &node{kind: json5.String, key: f.Key, text: "${" + f.Env + "}", parent: section, file: section.file, offset: section.offset}
	}
	if n == nil {
		return nil
	}
	var failed error
	value := n.plain(&failed)
	text, isText := value.(string)
	switch {
	case failed != nil:
		if *unset == nil {
			*unset = failed
		}
		return nil
	case isText && strings.TrimSpace(text) == "":
		return nil
	}
	switch f.Kind {
	case plugin.JSON:
		return value
	case plugin.Path:
		path := n.filePath()
		l.keyFiles = append(l.keyFiles, path)
		return path
	case plugin.Number:
		return n.count(0)
	case plugin.Flag:
		return n.isTrue()
	case plugin.List:
		if isText {
			return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
		}
		return n.ids()
	}
	return n.id()
}

func (l *loader) fromEnvironment(f plugin.Field, account accountSettings) bool {
	return (f.EnvForAll || account.id == channel.DefaultAccount) && l.env.vars[f.Env] != ""
}

// credential finds a secret in the account, else in its channel, else in the environment.
func (l *loader) credential(f plugin.Field, account accountSettings) (found secret) {
	for _, layer := range account.settings {
		var inFile secret
		if f.FileKey != "" {
			inFile = l.fileSecret(layer.get(f.FileKey), "")
		}
		for _, fetch := range []secret{inFile, l.secretOrObject(layers{layer}.get(keysOf(f)...))} {
			if found == nil {
				found = fetch
			}
		}
	}
	if found == nil && l.fromEnvironment(f, account) {
		return l.env.secret(account.settings[1], f.Env)
	}
	return found
}

// secretOrObject also takes a credential that is itself an object, as a service account's key is.
func (l *loader) secretOrObject(n *node) secret {
	if !n.has(json5.Object) || n.peek("source") != nil || n.peek("id") != nil {
		return l.secret(n)
	}
	var unset error
	text, _ := json.Marshal(n.plain(&unset))
	return func(context.Context) (string, error) { return string(text), unset }
}

func (l *loader) missing(f plugin.Field, account string, at *node) error {
	err := &SecretError{Location: at.location(), Problem: "there is no " + f.Key, Remedy: "add it"}
	if account == channel.DefaultAccount && f.Env != "" {
		unset := l.env.unset(Location{}, f.Env)
		err.Variable, err.Problem, err.Remedy = f.Env, err.Problem+" and "+unset.Problem, "add the key, or "+unset.Remedy
	}
	return err
}

// holdsCredential reports whether section has a setting that belongs to one account alone.
func (a app) holdsCredential(section *node) bool {
	return slices.ContainsFunc(a.Credentials(), func(f plugin.Field) bool {
		return layers{section}.get(keysOf(f)...) != nil || f.FileKey != "" && section.get(f.FileKey) != nil
	})
}

// tolerate adds the plugin's ignored keys to those of n that are valid and not acted on.
func (a app) tolerate(n *node) *node {
	for _, path := range a.Ignored {
		if parent, key := n.holderOf(path); parent.has(json5.Object) {
			parent.laterKeys += " " + key
		}
	}
	return n
}

// holderOf peeks for the object that would hold the last key of a dotted path.
func (n *node) holderOf(path string) (holder *node, key string) {
	if first, rest, nested := strings.Cut(path, "."); nested {
		return n.peek(first).holderOf(rest)
	}
	return n, path
}
