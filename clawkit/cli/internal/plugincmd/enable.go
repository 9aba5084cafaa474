package plugincmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/plugin/discover"
)

// Switch does what the commands enable and disable do.
func Switch(ctx context.Context, h *host.Host, id string, on bool) error {
	if on {
		return (&run{Host: h}).enable(ctx, []string{id})
	}
	return (&run{Host: h}).disable(ctx, []string{id})
}

func (r *run) enable(ctx context.Context, args []string) error {
	plugins := r.plugins()
	i, err := r.find(plugins, args[0])
	if err != nil {
		return err
	}
	f := plugins.Found[i]
	switch {
	case f.Err != nil:
		return fmt.Errorf("the plugin %q is refused: %w", f.ID, f.Err)
	case f.Origin == discover.Workspace && f.Process != nil:
		return r.install(ctx, f.Dir, false)
	}
	if err := r.edit(ctx, func(e *config.Editor) error { return turnOn(e, f.Found) }); err != nil {
		return err
	}
	return r.report(f.ID, "")
}

func turnOn(e *config.Editor, f discover.Found) error {
	err := errors.Join(e.Set(entryPath(f.ID, "enabled"), true), remove(e, "plugins.deny", f.ID))
	if allow := ids(e, "plugins.allow"); len(allow) > 0 && !slices.Contains(allow, f.ID) && f.Origin != discover.Bundled {
		err = errors.Join(err, e.Append("plugins.allow", f.ID))
	}
	if slices.Contains(f.Kind, plugin.Memory) && (f.Process != nil || f.Origin == discover.Bundled) {
		err = errors.Join(err, e.Set("plugins.slots.memory", f.ID))
	}
	return err
}

func (r *run) disable(ctx context.Context, args []string) error {
	plugins := r.plugins()
	i, err := r.find(plugins, args[0])
	if err != nil {
		return err
	}
	id := plugins.Found[i].ID
	err = r.edit(ctx, func(e *config.Editor) error {
		return errors.Join(e.Set(entryPath(id, "enabled"), false), freeSlot(e, id))
	})
	if err != nil {
		return err
	}
	return r.show(map[string]any{"id": id, "enabled": false}, fmt.Sprintf("The plugin %q is off.", id))
}

func freeSlot(e *config.Editor, id string) error {
	var slot string
	if e.Get("plugins.slots.memory", &slot) != nil || !strings.EqualFold(slot, id) {
		return nil //nolint:nilerr // it is unset
	}
	return e.Unset("plugins.slots.memory")
}

// report says how a plugin stands now that it should be on.
func (r *run) report(id, done string) error {
	plugins := r.plugins()
	i, err := r.find(plugins, id)
	if err != nil {
		return err
	}
	p := host.ListPlugins(plugins)[i]
	rows := []string{fmt.Sprintf("%sThe plugin %q is on. A running gateway takes it up by itself.", done, id)}
	if !p.Enabled {
		rows = []string{fmt.Sprintf("%sThe plugin %q is still off: %s", done, id, p.Problem), "See: " + r.Program() + " plugins info " + id}
	} else if p.Problem != "" {
		rows = append(rows, "Note: "+p.Problem+".")
	}
	return r.show(p, append(rows, indented(offers(p.Provides))...)...)
}

func indented(rows []string) []string {
	for i := range rows {
		rows[i] = "  " + rows[i]
	}
	return rows
}

func (r *run) edit(ctx context.Context, change func(*config.Editor) error) error {
	if _, err := config.Edit(ctx, r.ConfigOptions(), change); err != nil {
		return fmt.Errorf("%w\nThe config was not changed", err)
	}
	return nil
}

func entryPath(id string, below ...string) string {
	return config.Path(append([]string{"plugins", "entries", id}, below...)...)
}

func ids(e *config.Editor, path string) (list []string) {
	_ = e.Get(path, &list) // it may be unset
	for i, id := range list {
		list[i] = strings.ToLower(strings.TrimSpace(id))
	}
	return list
}

// remove takes an id off a list, an entry at a time so that the others' comments stay.
func remove(e *config.Editor, path, id string) (err error) {
	for i, listed := range slices.Backward(ids(e, path)) {
		if listed == id {
			err = errors.Join(err, e.Unset(fmt.Sprintf("%s[%d]", path, i)))
		}
	}
	return err
}
