package botapi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

func (a *api) serveSessions() {
	serve(a, protocol.SessionsList, a.list)
	serve(a, protocol.SessionsResolve, a.resolve)
	serve(a, protocol.SessionsSearch, a.search)
	serve(a, protocol.SessionsExport, a.export)
	serve(a, protocol.SessionsDescribe, func(ctx context.Context, p protocol.SessionsDescribeParams) (result protocol.SessionsDescribeResult, err error) {
		state, err := a.state(ctx, p.AgentID, p.Key)
		if err == nil && state.Exists() {
			result.Session = new(a.row(state))
			err = a.addTexts(ctx, result.Session, state, p.IncludeDerivedTitles, p.IncludeLastMessage)
		}
		return result, err
	})
	serveCall(a, protocol.SessionsSubscribe, func(ctx context.Context, call *gateway.Call, p protocol.SessionsListParams) (result protocol.SessionsSubscribeResult, err error) {
		if result.Subscribed, err = true, call.Subscribe(sessionsTopic); err == nil && p != (protocol.SessionsListParams{}) {
			result.List = new(protocol.SessionsListResult)
			*result.List, err = a.list(ctx, p)
		}
		return result, err
	})
	serveCall(a, protocol.SessionsMessagesSubscribe, func(_ context.Context, call *gateway.Call, p protocol.SessionRef) (protocol.Subscription, error) {
		key, _, err := a.bot.SessionKey(p.AgentID, p.Key)
		if err == nil {
			err = call.Subscribe(key)
		}
		return protocol.Subscription{Subscribed: true, Key: key}, err
	})
	serveCall(a, protocol.SessionsMessagesUnsubscribe, func(_ context.Context, call *gateway.Call, p protocol.SessionRef) (protocol.Subscription, error) {
		key, _, err := a.bot.SessionKey(p.AgentID, p.Key)
		call.Unsubscribe(key)
		return protocol.Subscription{Key: key}, err
	})
	a.serveSessionChanges()
}

func (a *api) state(ctx context.Context, agent, key string) (store.Session, error) {
	key, _, err := a.bot.SessionKey(agent, key)
	if err != nil {
		return store.Session{}, err
	}
	return a.bot.Store().Session(ctx, key)
}

func (a *api) describe(ctx context.Context, agent, key string) (protocol.Session, error) {
	state, err := a.state(ctx, agent, key)
	return a.row(state), err
}

// sessionID has the form of a UUID, and changes with each reset.
func sessionID(s store.Session) string {
	id := sha256.Sum256(fmt.Append(nil, s.Key, " ", s.Began, " ", millis(s.Created)))
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

func (a *api) row(s store.Session) protocol.Session {
	agent, rest, _ := sessionkey.Parse(s.Key)
	model := a.defaults(agent)
	if s.Settings.Model != "" {
		model = protocol.ModelDefaults{}
		model.ModelProvider, model.Model, _ = strings.Cut(s.Settings.Model, "/")
	}
	row := protocol.Session{
		Key: s.Key, Kind: "direct", SessionID: sessionID(s), AgentID: agent, UpdatedAt: millis(s.Updated),
		Label: s.Settings.Label, DisplayName: cmp.Or(s.Settings.Label, rest), ThinkingLevel: string(s.Settings.Thinking),
		VerboseLevel: s.Settings.Verbose, ReasoningLevel: s.Settings.Reasoning, SendPolicy: map[string]string{"on": "allow", "off": "deny"}[s.Settings.Send],
		Model: model.Model, ModelProvider: model.ModelProvider, ContextTokens: model.ContextTokens,
		TotalTokens: int64(s.Tokens), HasActiveRun: a.bot.Busy(s.Key),
	}
	if parts := strings.Split(rest, ":"); len(parts) > 2 {
		if row.Channel = parts[0]; parts[1] == string(sessionkey.Group) || parts[1] == string(sessionkey.Room) {
			row.Kind = "group"
		}
	}
	return row
}

// sessions returns those of an agent, or of all, the latest first.
func (a *api) sessions(ctx context.Context, agent string) ([]store.Session, error) {
	all, err := a.bot.Store().List(ctx)
	if agent != "" {
		prefix := "agent:" + sessionkey.AgentID(agent) + ":"
		all = slices.DeleteFunc(all, func(s store.Session) bool { return !strings.HasPrefix(s.Key, prefix) })
	}
	slices.SortFunc(all, func(x, y store.Session) int { return cmp.Or(y.Updated.Compare(x.Updated), cmp.Compare(x.Key, y.Key)) })
	return all, err
}

func (a *api) list(ctx context.Context, p protocol.SessionsListParams) (result protocol.SessionsListResult, err error) {
	all, err := a.sessions(ctx, p.AgentID)
	if err != nil {
		return result, err
	}
	all = slices.DeleteFunc(all, func(s store.Session) bool {
		return p.ActiveMinutes > 0 && time.Since(s.Updated).Minutes() > float64(p.ActiveMinutes) || p.Label != "" && p.Label != s.Settings.Label ||
			p.Search != "" && !strings.Contains(strings.ToLower(s.Key+" "+s.Settings.Label), strings.ToLower(p.Search))
	})
	page := all[min(p.Offset, len(all)):]
	page = page[:min(cmp.Or(p.Limit, 200), len(page))]
	result = protocol.SessionsListResult{TS: now(), Count: len(page), TotalCount: len(all), Defaults: a.defaults(p.AgentID)}
	if result.HasMore = len(page) > 0 && p.Offset+len(page) < len(all); result.HasMore {
		result.NextOffset = p.Offset + len(page)
	}
	for _, state := range page {
		row := a.row(state)
		if err := a.addTexts(ctx, &row, state, p.IncludeDerivedTitles, p.IncludeLastMessage); err != nil {
			return result, err
		}
		result.Sessions = append(result.Sessions, row)
	}
	return result, nil
}

func (a *api) addTexts(ctx context.Context, row *protocol.Session, state store.Session, title, last bool) (err error) {
	preview := func(skip, chars int) string {
		entries, _, failed := a.bot.History(ctx, state.Key, 1, skip)
		if err = cmp.Or(err, failed); len(entries) == 0 {
			return ""
		}
		return oneLine(entries[0].Message.Text, chars)
	}
	if title {
		row.DerivedTitle = preview(int(state.End-state.Began)-1, 60)
	}
	if last {
		row.LastMessagePreview = preview(0, 200)
	}
	return err
}

func (a *api) resolve(ctx context.Context, p protocol.SessionsResolveParams) (result protocol.SessionsResolveResult, err error) {
	var found []store.Session
	switch {
	case p.Key != "":
		found = make([]store.Session, 1)
		found[0], err = a.state(ctx, p.AgentID, p.Key)
	case p.SessionID != "" || p.Label != "":
		found, err = a.sessions(ctx, p.AgentID)
	default:
		err = invalid("give a key, a sessionId or a label")
	}
	if err != nil {
		return result, err
	}
	found = slices.DeleteFunc(found, func(s store.Session) bool {
		return !s.Exists() || p.Label != "" && p.Label != s.Settings.Label || p.SessionID != "" && p.SessionID != sessionID(s)
	})
	switch {
	case len(found) == 1:
		agent, _, _ := sessionkey.Parse(found[0].Key)
		return protocol.SessionsResolveResult{OK: true, Key: found[0].Key, AgentID: agent}, nil
	case len(found) > 1:
		return result, invalid("%d sessions have that label; give a key", len(found))
	case p.AllowMissing:
		return result, nil
	}
	return result, invalid("no session found; sessions.list shows them")
}
