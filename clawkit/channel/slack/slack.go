// Package slack is a Slack app, over Socket Mode or HTTP events: direct chats, channels, threads, slash commands and buttons.
package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/adapter"
	"github.com/clawkit-go/openclaw/clawkit/channel/internal/feed"
	"github.com/clawkit-go/openclaw/clawkit/chunk"
	"github.com/clawkit-go/openclaw/clawkit/markup"
)

const name = "slack"

// Config is one app's settings, in one workspace.
type Config struct {
	adapter.Options
	// Mode is "socket", which needs AppToken, or "http", which needs SigningSecret. Empty means "socket".
	Mode                              string
	BotToken, AppToken, SigningSecret string
	// WebhookPath takes events, commands and presses in the mode "http". Empty means "/slack/events".
	WebhookPath string
	// APIURL replaces "https://slack.com/api".
	APIURL string

	// ReplyToMode, unless empty or "off", has a mention in a channel begin a thread with its own session.
	ReplyToMode string
	// UnfurlLinks and UnfurlMedia let Slack fetch the bot's links, to show previews.
	UnfurlLinks, UnfurlMedia bool
	SlashCommand             struct {
		// Enabled is whether slash commands are taken. Nil means true.
		Enabled *bool
		// Name is the command whose text is the whole message. Empty means "openclaw".
		Name string
	}
	DM struct {
		// GroupEnabled lets direct chats of several people in: all, or those in GroupChannels.
		GroupEnabled  bool
		GroupChannels []string
	}
}

// Check reports a setting that can never work.
func (c Config) Check() error {
	if mode := strings.ToLower(c.Mode); mode != "" && mode != "socket" && mode != "http" {
		return adapter.Fatal(fmt.Errorf(`slack: there is no mode %q; write "socket" or "http"`, c.Mode))
	}
	return c.Options.Check()
}

// Channel is one Slack app.
type Channel struct {
	*adapter.Webhook
	config      Config
	api, appAPI *adapter.API
	pacer       adapter.Pacer
	feed        feed.Feed

	rooms   adapter.Lookup[room]
	directs adapter.Lookup[string] // by person
	people  adapter.Lookup[string]
	roots   adapter.Lookup[message] // of threads
}

// New returns an app that has not connected yet.
func New(config Config) *Channel {
	api := func(token, advice string) *adapter.API {
		return &adapter.API{Name: name, Root: cmp.Or(config.APIURL, "https://slack.com/api"), Options: config.Options, Header: adapter.Bearer(token), Advice: advice, Judge: judge}
	}
	c := &Channel{
		config: config,
		api:    api(config.BotToken, "install the app again, and put its Bot User OAuth Token (xoxb-…) from OAuth & Permissions in botToken"),
		appAPI: api(config.AppToken, "make an App-Level Token (xapp-…) with connections:write under Basic Information, and put it in appToken"),
	}
	if config.APIURL == "" {
		c.api.Hosts = []string{"files.slack.com"}
	}
	if c.Webhook = (&adapter.Webhook{Verify: c.verify, Handle: c.handle}); strings.EqualFold(config.Mode, "http") {
		c.Path = cmp.Or(config.WebhookPath, "/slack/events")
	}
	c.pacer.Chat = adapter.Rate{Burst: 5, Every: time.Second}
	return c
}

// Info describes Slack. Its limit is that of an edit; a new message could be longer.
func (c *Channel) Info() channel.Info {
	return c.config.Describe(channel.Info{
		Channel: name, Dialect: markup.Slack(), Chunk: chunk.Options{Limit: 4000}, Mentions: true, Groups: true, Threads: true,
		Connectionless: true, Buttons: true, MaxFile: 1 << 30, EditEvery: 1500 * time.Millisecond, Preview: channel.PreviewProgress, MinBlock: 1500,
	})
}

type identity struct {
	User, Team string
	UserID     string `json:"user_id"`
	TeamID     string `json:"team_id"`
}

func (c *Channel) identify(ctx context.Context) (me identity, err error) {
	missing := func(secret string) bool { return strings.TrimSpace(secret) == "" }
	switch err := c.config.Check(); {
	case err != nil:
		return me, err
	case missing(c.config.BotToken):
		return me, adapter.Fatal(errors.New("slack: there is no botToken; " + c.api.Advice))
	case c.Path == "" && missing(c.config.AppToken):
		return me, adapter.Fatal(errors.New("slack: there is no appToken; " + c.appAPI.Advice))
	case c.Path != "" && missing(c.config.SigningSecret):
		return me, adapter.Fatal(errors.New("slack: there is no signingSecret; copy it from the app's Basic Information"))
	}
	err = c.call(ctx, "auth.test", nil, &me)
	return me, err
}

// Probe tests the tokens, and returns the names of the bot and its workspace.
func (c *Channel) Probe(ctx context.Context) (string, error) {
	me, err := c.identify(ctx)
	if err == nil && c.Path == "" {
		_, err = c.socketURL(ctx)
	}
	if err != nil {
		return "", err
	}
	return me.User + " in " + me.Team, nil
}

// call sends a form, which every method takes. Not all take JSON.
func (c *Channel) call(ctx context.Context, method string, form url.Values, result any) error {
	return c.api.Do(ctx, adapter.Request{Path: "/" + method, Form: form}, result)
}

// judge reads the errors that Slack sends with the status 200.
func judge(a *adapter.Answer) {
	var refusal struct{ Error, Needed string }
	if json.Unmarshal(a.Body, &refusal) != nil || refusal.Error == "" {
		return
	}
	a.Refused, a.Code, a.Message = true, refusal.Error, refusal.Error
	switch a.Code {
	case "invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type":
		a.Unauthorized = true
	case "ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org":
		a.Failure = channel.Transient
	case "missing_scope":
		a.Message += "; add the scope " + refusal.Needed + " to the app, and install it again"
	case "not_in_channel", "channel_not_found":
		a.Message += "; check the id, and invite the bot there"
	}
}

// parseID reads an id that begins with one of the letters. One in lower case needs a digit, or else it is a name.
func parseID(entry, letters string) (string, error) {
	_, given := adapter.CutTarget(name, entry)
	id := strings.ToUpper(given)
	if len(id) < 9 || !strings.Contains(letters, id[:1]) || strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != "" || id != given && (id[1] < '0' || id[1] > '9') {
		return "", fmt.Errorf("%q is not a Slack id such as %c04AB12CD34; names change hands, so copy the id from the profile or the channel's details", entry, letters[0])
	}
	return id, nil
}
