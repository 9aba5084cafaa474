package movein

import (
	"fmt"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/display"
)

// The kinds of thing that are counted. They are also part of stored keys.
const (
	sessionKind    = "session"
	messageKind    = "message"
	compactionKind = "compaction"
	authKind       = "auth profile"
	jobKind        = "job"
	checklistKind  = "heartbeat checklist"
	senderKind     = "paired sender"
	requestKind    = "pairing request"
	deviceKind     = "device"
	approvalKind   = "exec approval"
)

// maxListed is the most damaged records that are named, and the most things that are left.
const maxListed = 100

// Report is what a run did.
type Report struct {
	DryRun bool `json:"dryRun"`
	// Taken counts by kind what this run took, and Before what an earlier one had.
	Taken  map[string]int `json:"taken"`
	Before map[string]int `json:"takenBefore"`
	Notes  []string       `json:"notes,omitempty"`
	// Damaged could not be read, and Left could but has no place here. Unlisted counts the rest of both.
	Damaged  []Item `json:"damaged,omitempty"`
	Left     []Item `json:"left,omitempty"`
	Unlisted int    `json:"unlisted,omitempty"`
	// Kept holds the limits of OpenClaw's that go on holding, and Changes our safer defaults.
	Kept    []Change `json:"kept,omitempty"`
	Changes []Change `json:"changes,omitempty"`

	guests                []string
	guestSteps, abandoned int
}

// Item is a thing that was not taken.
type Item struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

// Change is a difference from OpenClaw, and how to undo it.
type Change struct {
	What    string `json:"what"`
	Restore string `json:"restore"`
}

func (r *Report) list(items *[]Item, what, why string) {
	if len(*items) < maxListed {
		*items = append(*items, Item{what, why})
	} else {
		r.Unlisted++
	}
}

func (r *Report) damaged(where string, err error) { r.list(&r.Damaged, where, err.Error()) }

func (r *Report) leave(what, why string, args ...any) {
	r.list(&r.Left, what, fmt.Sprintf(why, args...))
}

func (r *Report) note(text string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(text, args...))
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprint(n, " ", strings.Replace(thing+"s", "plys", "plies", 1))
}

func counts(byKind map[string]int) (lines []string) {
	for _, kind := range []string{sessionKind, messageKind, compactionKind, authKind, jobKind, checklistKind, senderKind, requestKind, deviceKind, approvalKind} {
		if byKind[kind] > 0 {
			lines = append(lines, count(byKind[kind], kind))
		}
	}
	return lines
}

func (r *Report) String() string {
	var out strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			out.WriteString("\n" + title + "\n")
		}
		for _, line := range lines {
			out.WriteString("  - " + strings.ReplaceAll(line, "\n", "\n      ") + "\n")
		}
	}
	items := func(title string, all []Item) {
		var lines []string
		for _, item := range all {
			lines = append(lines, item.What+": "+item.Why)
		}
		section(title, lines)
	}
	changes := func(title string, all []Change) {
		var lines []string
		for _, change := range all {
			lines = append(lines, change.What+"\n"+change.Restore)
		}
		section(title, lines)
	}
	switch taken := strings.Join(counts(r.Taken), ", "); {
	case taken == "":
		out.WriteString("There is nothing new to import.\n")
	case r.DryRun:
		out.WriteString("Nothing was written. An import would take " + taken + ".\n")
	default:
		out.WriteString("Imported " + taken + ". OpenClaw's files are as they were.\n")
	}
	if before := counts(r.Before); len(before) > 0 {
		out.WriteString("Imported before: " + strings.Join(before, ", ") + ".\n")
	}
	section("Good to know:", r.Notes)
	items("Could not be read:", r.Damaged)
	items("Not taken:", r.Left)
	if r.Unlisted > 0 {
		fmt.Fprintf(&out, "  And %d more that could not be read or taken.\n", r.Unlisted)
	}
	changes("As strict as before, until you run the command below it:", r.Kept)
	changes("Different here, each with the way back:", r.Changes)
	return display.Printable(out.String())
}
