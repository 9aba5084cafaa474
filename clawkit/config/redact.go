package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/internal/json5"
)

// Redacted stands for a secret in what is shown, and for "leave it as it is" in what is written.
const Redacted = "__OPENCLAW_REDACTED__"

// Masked returns the value at path as JSON, without its secrets. References to secrets stay.
func (e *Editor) Masked(path string) (json.RawMessage, error) {
	keys, v, err := e.find(path)
	if err != nil {
		return nil, err
	}
	return mask(keys, v, e.isSecret).MarshalJSON()
}

// Public is the whole config for a reader who must learn no secret, even one
// under a wrong key: it also masks what [Schema] does not describe.
func (e *Editor) Public() json.RawMessage {
	data, _ := e.public(nil, e.root.value())
	return data
}

// MaskedText returns the config file with its secrets masked. Its comments stay, whatever they hold.
func (e *Editor) MaskedText() (string, error) {
	if e.broken != nil || e.root == nil {
		return "", e.broken
	}
	return substitute(e.sources.get(e.File).text, func(keys []string, v json5.Value) (string, error) {
		if e.isSecret(keys, v) {
			return strconv.Quote(Redacted), nil
		}
		return "", nil
	})
}

// HoldsSecrets reports whether one of [Config.Files] holds a secret itself, and not only references to them.
func (e *Editor) HoldsSecrets(name string) bool {
	isConfig, found := name == e.File, false
	var walk func([]string, *node)
	walk = func(keys []string, n *node) {
		if n.file.name == name {
			isConfig, found = true, found || e.isSecret(keys, *n.written.value)
		}
		for _, item := range n.items {
			walk(append(keys, cmp.Or(item.key, "0")), item)
		}
	}
	if e.root != nil {
		walk(nil, e.root)
	}
	return found || !isConfig
}

func mask(keys []string, v json5.Value, hide func([]string, json5.Value) bool) json5.Value {
	if v.IsScalar() && hide(keys, v) {
		v.Kind, v.Text = json5.String, Redacted
	}
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = mask(append(keys, keyOf(v, i)), item, hide)
	}
	return v
}

func keyOf(container json5.Value, index int) string {
	if container.Kind == json5.Array {
		return strconv.Itoa(index)
	}
	return container.Items[index].Key
}

// substitute rewrites each plain value of text for which replacement returns other text.
func substitute(text string, replacement func([]string, json5.Value) (string, error)) (string, error) {
	root, err := toValue(JSON5(text))
	var out strings.Builder
	done := 0
	mask(nil, root, func(keys []string, v json5.Value) bool {
		other, failed := replacement(keys, v)
		if err = errors.Join(err, failed); other != "" {
			out.WriteString(text[done:v.Start] + other)
			done = v.End
		}
		return false
	})
	return out.String() + text[done:], err
}

func (e *Editor) isSecret(keys []string, v json5.Value) bool {
	if v.Kind != json5.String && v.Kind != json5.Number || v.Text == "" || len(keys) == 0 || isVariable(strings.Trim(v.Text, "${}")) && v.Text[0] == '$' {
		return false
	}
	if _, address, isURL := strings.Cut(v.Text, "://"); isURL && strings.ContainsAny(address, "@?") {
		return true
	}
	last := keys[len(keys)-1]
	if _, err := strconv.Atoi(last); err == nil && len(keys) > 1 {
		last = keys[len(keys)-2] // an entry of a list
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return key == "env" || key == "headers" || key == "args" }); i >= 0 {
		return !slices.Contains([]string{"source", "provider", "id"}, last) && !slices.Contains(keys, "shellEnv")
	}
	if len(keys) > 2 && keys[0] == "channels" && e.opts.Plugins != nil {
		app, _ := plugin.Channels.Get(e.opts.Plugins, strings.ToLower(keys[1]))
		if slices.ContainsFunc(app.Fields, func(f plugin.Field) bool { return holdsSecret(f, keys) }) {
			return true
		}
	}
	return namesSecret(last, v.Kind == json5.String) || isPluginSecret(e.opts.Plugins, keys)
}

func holdsSecret(f plugin.Field, keys []string) bool {
	return f.Kind == plugin.Secret && slices.ContainsFunc(keysOf(f), func(key string) bool { return strings.HasSuffix(Path(keys...), "."+key) })
}

// namesSecret goes by how a key ends, so that it covers settings which nothing here reads.
func namesSecret(key string, isText bool) bool {
	key = strings.TrimRightFunc(bareLetters(key), unicode.IsDigit)
	if isText { // "maxTokens" is a number
		key = strings.TrimSuffix(key, "s")
	}
	for ending := range strings.FieldsSeq("token secret password passwd passphrase key credential authorization cookie serviceaccount webhookurl") {
		if strings.HasSuffix(key, ending) {
			return !hasWord("mainkey sessionkey defaultsessionkey", key)
		}
	}
	return false
}

// writable returns want, which lies at keys and replaces old, with its secrets back and no key repeated.
func (e *Editor) writable(keys []string, old, want json5.Value) (json5.Value, error) {
	switch {
	case want.Text == Redacted && old.IsScalar() && old.Kind != json5.Null:
		old.Key = want.Key
		return old, nil
	case strings.Contains(want.Text, Redacted) && want.Text != old.Text || strings.Contains(want.Key, Redacted):
		return want, fmt.Errorf("%s: there is no secret here for the mask to stand for; write the secret itself", Path(keys...))
	case want.Key == "$include":
		return want, fmt.Errorf("%s: an $include can only be written in the file itself", Path(keys...))
	}
	out := want
	out.Items = make([]json5.Value, 0, len(want.Items))
	for i, item := range want.Items {
		if want.Kind == json5.Object && want.Find(item.Key) != i {
			continue
		}
		item, err := e.writable(append(keys, keyOf(want, i)), e.counterpart(keys, old, want, i), item)
		if err != nil {
			return want, err
		}
		out.Items = append(out.Items, item)
	}
	return out, nil
}

// counterpart returns the entry of old that want's entry at index was made from, or null if
// that is in doubt: a secret must not move to another entry of a list.
func (e *Editor) counterpart(keys []string, old, want json5.Value, index int) json5.Value {
	item := want.Items[index]
	if want.Kind == json5.Object || old.Kind != json5.Array {
		return old.Member(item.Key)
	}
	if !mentionsMask(item) {
		return json5.Value{}
	}
	var alike []json5.Value
	var moved bool // the entry that stood here now stands elsewhere
	for i, other := range old.Items {
		id := other.Member("id")
		masked := mask(append(keys, keyOf(old, i)), other, e.isSecret)
		if id.Kind != json5.Null && json5.Equal(id, item.Member("id")) || json5.Equal(masked, item) {
			alike = append(alike, other)
		} else if i == index {
			moved = slices.ContainsFunc(want.Items, func(elsewhere json5.Value) bool { return json5.Equal(masked, elsewhere) })
		}
	}
	switch {
	case len(alike) == 1:
		return alike[0]
	case len(old.Items) == len(want.Items) && item.Member("id").Kind == json5.Null && !moved:
		return old.Items[index]
	}
	return json5.Value{}
}

func mentionsMask(v json5.Value) bool {
	return strings.Contains(v.Text, Redacted) || slices.ContainsFunc(v.Items, mentionsMask)
}

// SetText replaces the config file, and works on one that cannot be parsed. Plain
// JSON without $include is taken as [Editor.Set] of the root, which keeps comments and includes.
func (e *Editor) SetText(text string) error {
	if e.root != nil && json.Valid([]byte(text)) && !strings.Contains(text, `"$include"`) {
		return e.Set("", JSON5(text))
	}
	f := e.sources.get(e.File)
	want, err := toValue(JSON5(text))
	if err != nil {
		return err
	}
	old, _ := json5.Parse(f.text)
	restored, err := e.restoredText(nil, f.text, old, want)
	if err != nil {
		return err
	}
	text, _ = substitute(text, func(_ []string, v json5.Value) (string, error) { return restored[v.Start], nil })
	f.set(strings.TrimPrefix(text, "\ufeff"))
	e.parse()
	return e.broken
}

// restoredText returns how text, which holds old, writes each value that want masks, by the mask's offset.
func (e *Editor) restoredText(keys []string, text string, old, want json5.Value) (map[int]string, error) {
	if want.IsScalar() {
		if _, err := e.writable(keys, old, json5.Value{Text: want.Text}); err != nil || want.Text != Redacted {
			return nil, err
		}
		return map[int]string{want.Start: text[old.Start:old.End]}, nil
	}
	all := map[int]string{}
	for i, item := range want.Items {
		found, err := e.restoredText(append(keys, keyOf(want, i)), text, e.counterpart(keys, old, want, i), item)
		if err != nil {
			return nil, err
		}
		for offset, written := range found {
			all[offset] = written
		}
	}
	return all, nil
}
