package backup

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/json5"
)

// Target is the installation that an archive is restored into.
type Target struct {
	Layout
	// Leave reports the places that are not to be restored. Nil restores all.
	Leave func(Place) bool
	// Skip stays as it is in the folders that hold it.
	Skip []string
}

// Action is what a restore does with a place.
type Action string

// The actions.
const (
	Add     Action = "add"
	Replace Action = "replace" // what is there is set aside
	Keep    Action = "keep"    // nothing is written
)

// Step is the fate of one place.
type Step struct {
	Place
	Action Action
	// To is where it is on this machine, with links resolved.
	To string
	// Outside is whether that is neither the config nor in the state directory.
	Outside bool

	named string // To, as the config names it
}

// Plan is a restore that has yet to be applied.
type Plan struct {
	Steps   []Step // one for each of the archive's places
	archive *Archive
	target  Target
}

// Plan finds where each place belongs on this machine. It changes nothing.
func (a *Archive) Plan(target Target) *Plan {
	p := &Plan{archive: a, target: target}
	for i, place := range a.Places {
		step := Step{Place: place, Action: Add, named: p.locate(i)}
		step.To = resolve(step.named)
		step.Outside = step.named != target.Config && !within(target.State, step.named)
		entries, err := os.ReadDir(step.To)
		if _, missing := os.Lstat(step.To); missing == nil && (err != nil || len(entries) > 0) {
			step.Action = Replace
		}
		if step.Live && step.Action == Replace || target.Leave != nil && target.Leave(place) {
			step.Action = Keep
		}
		p.Steps = append(p.Steps, step)
	}
	return p
}

// locate keeps a place where it was in relation to the config, the state directory or the home.
func (p *Plan) locate(i int) string {
	place, old, here := p.archive.Places[i], p.archive.Layout, p.target.Layout
	if place.Path == old.Config {
		return here.Config
	}
	bases := [][2]string{{old.State, here.State}, {old.Home, here.Home}}
	if place.Config && place.Path != old.State+"/.env" { // an include is found from the config's folder
		bases = slices.Insert(bases, 0, [2]string{path.Dir(old.Config), filepath.Dir(here.Config)})
	}
	for _, base := range bases {
		if rest, ok := below(base[0], place.Path); ok && base[1] != "" {
			return filepath.Join(base[1], rest)
		}
	}
	same := filepath.Clean(place.Path)
	if _, err := os.Stat(filepath.Dir(same)); err == nil && filepath.IsAbs(same) {
		return same
	}
	return filepath.Join(here.State, "restored", p.archive.folder(i))
}

// moved returns where a path of the old machine is now, and whether it is in a place or the state directory. Any other stays.
func (p *Plan) moved(old string) (string, bool) {
	slashed, now, longest := old, old, 0
	if !strings.HasPrefix(p.archive.State, "/") { // it was made on Windows
		slashed = strings.ReplaceAll(old, `\`, "/")
	}
	try := func(from, to string) {
		if rest, ok := below(from, slashed); ok && len(from) > longest {
			if now, longest = filepath.Join(to, rest), len(from); filepath.ToSlash(to) == from {
				now = old
			}
		}
	}
	try(p.archive.State, p.target.State)
	for _, step := range p.Steps {
		try(step.Path, step.named)
	}
	return now, longest > 0
}

// mendRecord points the files of waiting messages to where they are now.
func (p *Plan) mendRecord(r store.Record) {
	mend := func(file *channel.File) { file.Path, _ = p.moved(file.Path) }
	if r.Letter != nil && r.Letter.Body.File != nil {
		mend(r.Letter.Body.File)
	}
	if r.Input != nil {
		for i := range r.Input.Body.Message.Files {
			mend(&r.Input.Body.Message.Files[i])
		}
	}
}

// mendConfig changes the paths in a config that name what has moved, and nothing else. Text that is not JSON5 stays as it is.
func (p *Plan) mendConfig(text string) string {
	body := strings.TrimPrefix(text, "\ufeff")
	mark := text[:len(text)-len(body)]
	root, err := json5.Parse(body)
	if err != nil {
		return text
	}
	var mend func(json5.Value)
	mend = func(v json5.Value) {
		for _, item := range slices.Backward(v.Items) { // so that the offsets of the rest hold
			mend(item)
		}
		if v.Kind != json5.String {
			return
		}
		was, is := v.Text, v.Text
		if rest, ok := below("~", v.Text); ok {
			was, is = p.archive.Home+rest, filepath.Join(cmp.Or(p.target.Home, "~"), rest)
		}
		if now, ours := p.moved(was); ours && filepath.Clean(now) != filepath.Clean(is) {
			quoted, _ := json5.Value{Kind: json5.String, Text: now}.MarshalJSON() // a string never fails
			body = body[:v.Start] + string(quoted) + body[v.End:]
		}
	}
	mend(root)
	return mark + body
}
