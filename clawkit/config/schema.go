package config

import (
	"cmp"
	_ "embed" // for schemaTable
	"slices"
	"strconv"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

//go:embed schema.txt
var schemaTable string

// setting is one key of the schema. Among its children, "*" is any key and "[]" any entry of a list.
type setting struct {
	key, help string
	ui        plugin.UIHint
	// types are JSON Schema's, and "secret" and "any".
	types, choices []string
	children       []*setting
}

// settings reads the table, with a section for each channel plugin.
func settings(plugins *plugin.Registry) *setting {
	shapes := map[string]*setting{}
	var shape *setting
	for line := range strings.Lines(schemaTable) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] == "#":
		case fields[0][0] == '@':
			shape = &setting{}
			shapes[fields[0]] = shape
		default:
			s := shape.ensure(fields[0])
			s.help = strings.Join(fields[2:], " ")
			for name := range strings.SplitSeq(fields[1], ",") {
				s.addType(name, shapes)
			}
		}
	}
	root := shapes["@root"]
	if plugins == nil {
		return root
	}
	for _, status := range plugins.Statuses() {
		if len(status.ConfigSchema) > 0 {
			entries := root.ensure("plugins.entries")
			config := &setting{key: "config"}
			config.describePlugin(status.ConfigSchema, "", status.UIHints)
			entries.children = append(entries.children, &setting{key: status.ID, children: append([]*setting{config}, entries.child("*").children...)})
		}
	}
	for _, entry := range plugin.Channels.All(plugins) {
		for _, s := range []*setting{root.ensure("channels." + entry.Name), root.ensure("channels." + entry.Name + ".accounts.*")} {
			s.addType("@account", shapes)
			s.addApp(entry.Value, shapes)
		}
	}
	return root
}

// addApp describes the settings that a channel plugin declares.
func (s *setting) addApp(app plugin.Channel, shapes map[string]*setting) {
	for _, f := range app.Fields {
		kind := map[plugin.FieldKind]string{"": "string", plugin.Path: "string", plugin.List: "id[]"}[f.Kind]
		s.ensure(f.Key).addType(cmp.Or(kind, string(f.Kind)), shapes)
		s.ensure(f.Key).help = f.Help
		if f.FileKey != "" {
			s.ensure(f.FileKey).addType("string", shapes)
		}
	}
	if key := app.Rooms.Key; key != "" {
		s.ensure(key+".*").addType("@group", shapes)
	}
	if key := app.Rooms.Servers; key != "" {
		for _, place := range []string{key + ".*", key + ".*.channels.*"} {
			s.ensure(place).addType("@topic", shapes)
			s.ensure(place+".users").addType("id[]", shapes)
			s.ensure(place+".roles").addType("id[]", shapes)
		}
	}
}

func (s *setting) addType(name string, shapes map[string]*setting) {
	if entry, isList := strings.CutSuffix(name, "[]"); isList {
		s.ensure("[]").addType(entry, shapes)
		return
	}
	switch {
	case name[0] == '@':
		s.children = append(s.children, shapes[name].children...)
	case name == "id":
		s.types = append(s.types, "string", "integer")
	case strings.Contains(name, "|"):
		s.types, s.choices = append(s.types, "string"), strings.Split(name, "|")
	default:
		s.types = append(s.types, name)
	}
}

func (s *setting) ensure(path string) *setting {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if s.child(key) == nil {
			s.children = append(s.children, &setting{key: key})
		}
		s = s.child(key)
	}
	return s
}

func (s *setting) child(key string) *setting {
	if i := slices.IndexFunc(s.children, func(child *setting) bool { return child.key == key }); i >= 0 {
		return s.children[i]
	}
	return nil
}

// find returns nil for a path that is not described.
func (s *setting) find(keys []string) *setting {
	for _, key := range keys {
		next := s.child(key)
		if _, err := strconv.Atoi(key); next == nil && err == nil {
			next = s.child("[]")
		}
		if next == nil {
			if next = s.child("*"); next == nil {
				return nil
			}
		}
		s = next
	}
	return s
}

func (s *setting) takesPlainValue() bool {
	return s != nil && len(s.types) > 0 && s.types[0] != "secret" && s.types[0] != "any"
}

func isList(keys []string) bool {
	s := settings(nil).find(keys)
	return s != nil && s.child("[]") != nil || s == nil && len(keys) > 0 && strings.HasSuffix(strings.ToLower(keys[len(keys)-1]), "allowfrom")
}

// Hint tells a form, or a shell, how to offer a setting.
type Hint struct {
	Help      string `json:"help,omitempty"`
	Sensitive bool   `json:"sensitive,omitempty"`
	// These three are a plugin's.
	Label       string `json:"label,omitempty"`
	Placeholder string `json:"placeholder,omitempty"`
	Advanced    bool   `json:"advanced,omitempty"`

	Choices []string `json:"-"`
	// Text is whether the value is a text even if it looks like a number.
	Text bool `json:"-"`
	// Keys lists the fixed keys under it.
	Keys []string `json:"-"`
}

// Describe returns what the schema says of path, which may be nothing.
func Describe(plugins *plugin.Registry, path string) Hint {
	keys, _ := splitPath(path)
	return settings(plugins).find(keys).hint()
}

func (s *setting) hint() (h Hint) {
	if s == nil {
		return h
	}
	h = Hint{Help: s.help, Sensitive: slices.Contains(s.types, "secret"), Choices: s.choices, Label: s.ui.Label, Placeholder: s.ui.Placeholder, Advanced: s.ui.Advanced}
	h.Text = h.Sensitive || slices.Equal(s.types, []string{"string"})
	if slices.Contains(s.types, "boolean") {
		h.Choices = []string{"true", "false"}
	}
	for _, child := range s.children {
		if child.key != "*" && child.key != "[]" {
			h.Keys = append(h.Keys, child.key)
		}
	}
	return h
}

// Schema returns a JSON Schema of the settings that are acted on, under their
// current names, and hints by path. It allows other keys.
func Schema(plugins *plugin.Registry) (schema map[string]any, hints map[string]Hint) {
	hints = map[string]Hint{}
	schema = settings(plugins).schema("", hints)
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "openclaw.json"
	return schema, hints
}

func (s *setting) schema(path string, hints map[string]Hint) map[string]any {
	out, properties, types := map[string]any{}, map[string]any{}, slices.Clone(s.types)
	hint := s.hint()
	if hint.Help != "" || hint.Sensitive || s.ui != (plugin.UIHint{}) {
		hints[path], out["description"] = hint, hint.Help
	}
	if hint.Sensitive {
		types, out["writeOnly"] = []string{"string", "object"}, true
	}
	for _, child := range s.children {
		switch inner := child.schema(joinKey(path, child.key), hints); child.key {
		case "[]":
			out["items"], types = inner, append(types, "array")
		case "*":
			out["additionalProperties"], types = inner, append(types, "object")
		default:
			properties[child.key], out["properties"], types = inner, properties, append(types, "object")
		}
	}
	if s.choices != nil {
		out["enum"] = s.choices
	}
	if types = slices.Compact(types); len(types) > 1 {
		out["type"] = types
	} else if types[0] != "any" {
		out["type"] = types[0]
	}
	return out
}
