package canvas

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

const toolHelp = "Show or update a live page by name; returns its link. Give html (forms and canvas.send(data) in clicks reach you) or a2ui (v0.9 JSONL)."

type toolArgs struct {
	Action  string `json:"action,omitempty" jsonschema:"enum=present,enum=hide,enum=remove"`
	Name    string `json:"name,omitempty"`
	HTML    string `json:"html,omitempty"`
	A2UI    string `json:"a2ui,omitempty"`
	Node    string `json:"node,omitempty"`
	Network bool   `json:"network,omitempty" jsonschema_description:"Ask to allow https"`
}

// Tool returns the tool "canvas". It is for the owner's direct chats, as whoever has a link can start runs with it.
func (h *Host) Tool() tool.Tool {
	return tool.Func("canvas", toolHelp, h.use, tool.Private(), tool.Sequential())
}

func (h *Host) use(ctx context.Context, a toolArgs) (string, error) {
	a.Name = cmp.Or(strings.ToLower(strings.TrimSpace(a.Name)), "main")
	switch {
	case len(a.Name) > 64 || strings.Trim(a.Name, "abcdefghijklmnopqrstuvwxyz0123456789_- ") != "":
		return "", errors.New("a name is at most 64 of a-z, 0-9, spaces and dashes")
	case a.HTML != "" && a.A2UI != "":
		return "", errors.New("give html or a2ui, not both")
	case a.Action == "hide":
		if shownOn, err := h.show(ctx, a.Node, ""); shownOn != "" || err != nil {
			return "Hidden.", err
		}
		return "", errors.New("no node shows pages; the action remove ends a page's link")
	case a.Network && a.HTML+a.A2UI != "":
		request := tool.Request{Action: fmt.Sprintf("let the canvas page %q use the internet", a.Name), Why: "to load from any https site, and to send there what it shows or you type"}
		if _, err := tool.Approve(ctx, request); err != nil {
			return "", err
		}
	}
	secret, err := h.write(ctx, a)
	if err != nil || a.Action == "remove" {
		return "Removed.", err
	}
	path := link{Secret: secret}.path()
	text := "Give the owner this link, and nobody else: " + h.Origin() + path + "\nIt stays the same, and updates by itself."
	if shownOn, err := h.show(ctx, a.Node, path); err != nil {
		text += "\nIt is not shown on a node: " + err.Error()
	} else if shownOn != "" {
		text += "\nIt is shown on the node " + shownOn + "."
	}
	return text, nil
}

func (h *Host) show(ctx context.Context, node, path string) (string, error) {
	if h.Show == nil {
		return "", nil
	}
	return h.Show(ctx, node, path)
}

// write changes or removes a page, or with no content only finds it.
func (h *Host) write(ctx context.Context, a toolArgs) (secret string, err error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	caller := tool.CallerOf(ctx)
	var links []link
	if err := h.load(ctx, linksKey(caller.Agent), &links); err != nil {
		return "", err
	}
	l, names := link{Name: a.Name, Secret: rand.Text()}, []string{}
	for _, known := range links {
		if names = append(names, known.Name); known.Name == a.Name {
			l = known
		}
	}
	switch hasContent := a.HTML+a.A2UI != "" && a.Action != "remove"; {
	case !hasContent && !slices.Contains(names, a.Name):
		return "", fmt.Errorf("no page is named %q, and html or a2ui would make one; the pages are %q", a.Name, names)
	case a.Action == "remove":
		return "", h.put(ctx, caller.Agent, links, l, nil)
	case !hasContent:
		return l.Secret, nil
	}
	var p page
	if err := h.load(ctx, pageKey(idOf(l.Secret)), &p); err != nil {
		return "", err
	}
	if err := errors.Join(p.fill(a), p.adopt(ctx, caller)); err != nil {
		return "", err
	}
	return l.Secret, h.put(ctx, caller.Agent, links, l, &p)
}

// fill replaces a page's HTML, or adds to its A2UI messages.
func (p *page) fill(a toolArgs) (err error) {
	afresh := a.A2UI == "" || p.A2UI == nil
	if a.A2UI == "" {
		p.A2UI = nil
	} else {
		var replaced bool
		if p.A2UI, replaced, err = addMessages(p.A2UI, a.A2UI); err != nil {
			return err
		}
		afresh = afresh || replaced
	}
	size := len(a.HTML)
	for _, message := range p.A2UI {
		size += len(message)
	}
	if size > maxContent {
		return errors.New("a page holds at most 1 MiB; createSurface starts an A2UI surface anew")
	}
	if p.Version = rand.Text(); afresh || p.Network != a.Network {
		p.Edition = p.Version
	}
	p.Name, p.HTML, p.Network = a.Name, a.HTML, a.Network
	return nil
}

// adopt gives a page the session and the rights of the run that has written it.
func (p *page) adopt(ctx context.Context, caller tool.Caller) error {
	runtime, err := plugin.RuntimeOf(ctx)
	if err != nil {
		return err
	}
	rights, unattended := runtime.Rights(ctx)
	if unattended != nil {
		if own, err := p.started(ctx, runtime, caller.Session); own || err != nil {
			return err
		}
		// A job or a webhook cannot hand on its rights, so its page gets the one tool that it is known to have.
		rights = plugin.Rights{Sender: caller.Sender, Owner: caller.Owner, Tools: tool.Policy{{Name: "a page that no person asked for", Allow: []string{"canvas"}}}}
	}
	if fmt.Sprint(p.Rights) != fmt.Sprint(rights) { // what is still open in a browser must not act with the new rights
		p.Edition = p.Version
	}
	p.Session, p.Chat, p.Rights, p.Ticket = caller.Session, runtime.Chat(), rights, rand.Text()[:12]
	return nil
}

// started reports whether the session's run comes from an action on this page, and so has the page's rights.
func (p *page) started(ctx context.Context, runtime plugin.Runtime, key string) (bool, error) {
	session, err := runtime.Store().Session(ctx, key)
	if err != nil || p.Session != key {
		return false, err
	}
	entries, err := runtime.Store().Log(ctx, key, session.Start, session.End)
	for _, entry := range slices.Backward(entries) {
		if entry.Message.Role == llm.User {
			return strings.Contains(entry.Message.Text, p.Ticket), nil
		}
	}
	return false, err
}
