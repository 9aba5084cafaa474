package clawkit

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const maxSessionKey = 512

// SessionKey returns the full form of a key, and its agent. A key that does not
// begin with "agent:" belongs to agent, or else the default one, and an empty
// key is that agent's main session. The other methods take only full keys.
func (s *Service) SessionKey(agent, key string) (full, owner string, err error) {
	setup := s.setup()
	if owner = setup.router.DefaultAgent(); agent != "" {
		owner = sessionkey.AgentID(agent)
	}
	key = cmp.Or(strings.TrimSpace(key), "main")
	if !strings.HasPrefix(strings.ToLower(key), "agent:") {
		key = "agent:" + cmp.Or(owner, "?") + ":" + key
	}
	named, rest, ok := sessionkey.Parse(key)
	switch {
	case !ok || len(key) > maxSessionKey:
		return "", "", badRequest("a session key looks like agent:main:main, and has at most %d bytes", maxSessionKey)
	case setup.agents[named] == nil:
		return "", "", badRequest("there is no agent %q; name one of these agents: %s", named, strings.Join(setup.router.Agents, ", "))
	case agent != "" && named != owner:
		return "", "", badRequest("the session %s does not belong to the agent %q", key, owner)
	case rest == "main":
		return setup.router.Sessions.Main(named), named, nil
	}
	return "agent:" + named + ":" + rest, named, nil
}

// Busy reports whether a session has a run going on or waiting.
func (s *Service) Busy(key string) bool {
	if s.replica != nil {
		return s.running(s.ctx, key).ID != 0
	}
	return s.workers.State(key) != nil
}

// History returns a session's messages since its last reset, as people should
// see them: what the runtime added is left out, and the model's text is filtered.
// It reads the last limit entries of the log, after leaving out the last skip.
func (s *Service) History(ctx context.Context, key string, limit, skip int) (entries []store.Entry, more bool, err error) {
	state, err := s.store.Session(ctx, key)
	if err != nil {
		return nil, false, err
	}
	to := max(state.End-int64(max(skip, 0)), state.Began)
	from := max(to-int64(max(limit, 0)), state.Began)
	log, err := s.store.Log(ctx, key, from, to)
	for i, entry := range log {
		entry.Number = from + int64(i)
		if entry, ok := readable(entry); ok {
			entries = append(entries, entry)
		}
	}
	return entries, from > state.Began, err
}

func readable(entry store.Entry) (store.Entry, bool) {
	m := &entry.Message
	switch m.State = nil; m.Role {
	case llm.User:
		m.Text, entry.Files = ownWords(m.Text)
	case llm.Assistant:
		said := outbound.Filter(m.Text)
		for _, ref := range said.Media {
			entry.Files = append(entry.Files, path.Base(ref))
		}
		m.Text = said.Text
	}
	return entry, m.Role == llm.Tool || m.Text != "" || len(m.Calls)+len(m.Images)+len(entry.Files) > 0
}

// Configure changes a session's settings, from its next run on. It may call change several times.
func (s *Service) Configure(ctx context.Context, key string, change func(*store.Settings)) error {
	var set store.Settings
	change(&set)
	agent, _, _ := sessionkey.Parse(key)
	if err := s.checkChoice(ctx, agent, set.Model, set.Thinking); err != nil {
		return err
	}
	if a := s.setup().agents[agent]; a != nil && set.Model != "" {
		if model, err := s.modelFor(ctx, a, set.Model); err == nil {
			set.Model = model.Info().Ref() // an alias may come to mean another
		}
	}
	in := intake{Service: s}
	in.add(store.Arrival{Session: key, Configure: func(settings *store.Settings) {
		change(settings)
		settings.Model = cmp.Or(set.Model, settings.Model)
	}}, nil)
	return in.commit(ctx)
}

// Inject adds text to a session as if the assistant had said it, once the runs before it have ended.
// It returns the id under which events tell of it.
func (s *Service) Inject(ctx context.Context, key, text string) (string, error) {
	return s.order(ctx, key, doInject, text)
}

// Delete stops a session's runs, and erases its history and settings.
func (s *Service) Delete(ctx context.Context, key string) error {
	_, err := s.Abort(ctx, key, "")
	if err == nil {
		_, err = s.order(ctx, key, doErase, "erase")
	}
	return err
}

// order has the session's worker run a command, as only it may write the log.
func (s *Service) order(ctx context.Context, key, command, text string) (run string, err error) {
	q := Question{Owner: true, Session: key, Text: text, Verbatim: true}
	input, err := s.input(ctx, q, askChannel)
	if err == nil {
		input.Command = command
		_, err = s.await(ctx, input, q)
	}
	return input.Run, err
}

// Agents returns the bot's agents in their order, with their defaults filled
// in, and the id of the one that takes what no binding matches, if there is one.
func (s *Service) Agents() (agents []Agent, defaultID string) {
	setup := s.setup()
	for _, id := range setup.router.Agents {
		agents = append(agents, *setup.agents[id])
	}
	return agents, setup.router.DefaultAgent()
}
