package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// Toolsets are named after what they are for: "files", "shell", "mcp".
const Toolsets Bucket[Toolset] = "toolset"

// Toolset makes a kit of tools for each agent.
type Toolset struct {
	// Keys lists the config sections that it reads, as dotted paths: "tools.web", "mcp".
	// One that begins with "agent." is read from the agent's entry, over agents.defaults.
	// One under "tools." is read from the agent's entry, over the root.
	Keys []string
	// Variables lists the variables, such as keys, that it reads.
	Variables []string
	// New is on the launch path: it starts nothing and reads no more than it must.
	// An error about a setting names the key, and keeps the whole config from being used.
	New func(ToolConfig) (tool.Kit, error)
}

// ToolConfig is what a toolset is told about the agent that it serves.
type ToolConfig struct {
	Agent     string
	Workspace string
	// WholeDisk is whether the owner has let file tools out of the workspace.
	WholeDisk bool
	// ExecLimit is a Security and an Ask that hold for commands where they are stricter than the settings.
	ExecLimit store.Exec

	// Settings holds those of the toolset's Keys that are set, with variables and secret references resolved.
	// A string whose secret cannot be had is null there, and has its reason in Unset under its full path.
	Settings  map[string]json.RawMessage
	Unset     map[string]error
	Variables map[string]string
	// IsSet reports whether a dotted path of the config has a value other than null, false, 0 and "".
	IsSet func(path string) bool
	// Endpoint returns the address and key of a model provider, for its other services, such as embeddings.
	Endpoint func(ctx context.Context, provider string) (ModelConfig, error)

	Home, StateDir string
	// OwnDir is for this toolset and agent alone, and is private. It may not exist yet.
	OwnDir string
	// Protected lists the config's files and the state directory. No tool may read or
	// change them, but for the workspace and [Commons.Readable] where those lie inside.
	Protected []string
	// Environ is the environment for child processes: the host's, without any secret.
	Environ []string

	Commons  *Commons
	Registry *Registry
	Values   store.Values
	Logger   *slog.Logger
	Proxy    Proxy
}

// Decode reads one section of the settings into a value, and leaves that alone if the section is not set.
// It warns of keys for which the value has no field.
func (c ToolConfig) Decode(key string, into any) error {
	if c.Settings[key] == nil {
		return nil
	}
	err := json.Unmarshal(c.Settings[key], into)
	var section any
	if json.Unmarshal(c.Settings[key], &section) == nil && c.Logger != nil {
		if unread := unreadKeys(strings.TrimPrefix(key, "agent."), section, reflect.TypeOf(into)); len(unread) > 0 {
			slices.Sort(unread)
			c.Logger.Warn("these settings are not known or not supported, and are ignored: " + strings.Join(unread, ", "))
		}
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: this is a %s, where a value of type %s belongs", strings.TrimSuffix(key+"."+wrong.Field, "."), wrong.Value, wrong.Type.Kind())
	}
	return err
}

func unreadKeys(path string, value any, into reflect.Type) (unread []string) {
	for into.Kind() == reflect.Pointer {
		into = into.Elem()
	}
	object, _ := value.(map[string]any)
	if reflect.PointerTo(into).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	for key, member := range object {
		switch into.Kind() {
		case reflect.Map:
			unread = append(unread, unreadKeys(path+"."+key, member, into.Elem())...)
		case reflect.Struct:
			fields := reflect.VisibleFields(into)
			i := slices.IndexFunc(fields, func(f reflect.StructField) bool {
				name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
				return strings.EqualFold(cmp.Or(name, f.Name), key)
			})
			if i < 0 {
				unread = append(unread, path+"."+key)
			} else {
				unread = append(unread, unreadKeys(path+"."+key, member, fields[i].Type)...)
			}
		}
	}
	return unread
}

// Commons is what the toolsets of one agent tell each other. Each sets its
// part in New, and reads the others' only when a tool is called. Any may be nil.
type Commons struct {
	// FileRoot says where a caller's file tools work, if that is not simply the workspace.
	FileRoot func(tool.Caller) (FileRoot, error)
	// Readable lists directories that tools may read and never change, such as those of skills.
	Readable func() []string
	// Skill returns the skill that one simple command belongs to, given its words.
	Skill func(words []string) (SkillUse, bool)
}

// FileRoot is a directory of the host as a sandbox shows it.
type FileRoot struct {
	Dir string
	// Alias is the absolute path that Dir has inside the sandbox, if that differs.
	Alias    string
	ReadOnly bool
}

// SkillUse is what a command gets for being a skill's.
type SkillUse struct {
	Name string
	// Dir is the skill's folder, and Digest changes whenever anything that it runs from there does.
	Dir, Digest string
	// Environ holds the skill's configured keys, as "NAME=value".
	Environ []string
}
