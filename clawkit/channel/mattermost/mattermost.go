// Package mattermost is a bot on a Mattermost server: direct chats, channels, threads, files, edits and reactions.
package mattermost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/adapter"
	"github.com/clawkit-go/openclaw/clawkit/chunk"
	"github.com/clawkit-go/openclaw/clawkit/markup"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

const name = "mattermost"

// Config is one bot's settings.
type Config struct {
	adapter.Options
	// BaseURL is the server's address: "https://chat.example.com".
	BaseURL, BotToken string
	// ReplyToMode, unless empty or "off", has a mention in a channel begin a thread with its own session.
	ReplyToMode string
}

// Channel is one Mattermost bot.
type Channel struct {
	config Config
	api    *adapter.API
	pacer  adapter.Pacer

	rooms  adapter.Lookup[room] // by their id and, if direct, by the person's
	people adapter.Lookup[user]
}

type user struct {
	ID, Username string
	Bot          bool `json:"is_bot"`
}

type room struct {
	ID, Type string
	Title    string `json:"display_name"`
	Team     string `json:"team_id"`
	Newest   int64  `json:"last_post_at"`
}

// New returns a bot that has not connected yet.
func New(config Config) *Channel {
	root := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(config.BaseURL), "/"), "/api/v4") + "/api/v4"
	return &Channel{
		config: config, pacer: adapter.Pacer{Overall: adapter.Rate{Burst: 50, Every: 125 * time.Millisecond}},
		api: &adapter.API{Name: name, Root: root, Options: config.Options, Header: adapter.Bearer(config.BotToken), Judge: judge,
			Advice: "make a new token under Integrations → Bot Accounts, and put it in botToken"},
	}
}

// Plugin provides the channel "mattermost".
func Plugin() plugin.Plugin {
	return adapter.Plugin(plugin.Manifest{ID: name, Name: "Mattermost", Description: "A bot on a Mattermost server"}, plugin.Channel{
		Fields: []plugin.Field{
			{Key: "baseUrl", Env: "MATTERMOST_URL", Required: true, Help: "the server, such as https://chat.example.com"},
			{Key: "botToken", Kind: plugin.Secret, Env: "MATTERMOST_BOT_TOKEN", Required: true, Help: "the bot account's token"},
			{Key: "replyToMode", Help: "off, or all to answer in threads"}, {Key: "proxy", Help: "an http, https or socks5 URL"},
		},
		Ignored: []string{"chatmode", "oncharPrefixes", "commands.callbackPath", "commands.callbackUrl", "dangerouslyAllowNameMatching", "dmChannelRetry",
			"implicitMentions", "interactions", "replyToModeByChatType"},
		Rooms:         plugin.Rooms{ID: parseID},
		SenderID:      parseID,
		New:           adapter.FromConfig(New),
		Setup:         "Add a bot under Integrations → Bot Accounts, copy its token, and add it to your team and channels.",
		TestedAgainst: "a fake",
		AfterDowntime: "fetched, up to 10,000 a channel",
	})
}

// Info describes Mattermost.
func (c *Channel) Info() channel.Info {
	return c.config.Describe(channel.Info{
		Channel: name, Dialect: markup.Markdown(), Chunk: chunk.Options{Limit: 4000, Unit: chunk.Runes}, Mentions: true, Groups: true, Threads: true,
		Connectionless: true, MaxFile: 100 << 20, Caption: 4000, EditEvery: time.Second, Preview: channel.PreviewPartial, MinBlock: 1500,
	})
}

// Probe returns the bot's user name.
func (c *Channel) Probe(ctx context.Context) (string, error) {
	me, err := c.identify(ctx)
	return me.Username, err
}

func (c *Channel) identify(ctx context.Context) (me user, err error) {
	if strings.TrimSpace(c.config.BotToken) == "" || strings.TrimSpace(c.config.BaseURL) == "" {
		return me, adapter.Fatal(errors.New("mattermost: set baseUrl to the server's address, and botToken to a token from Integrations → Bot Accounts"))
	}
	if err = c.api.Get(ctx, "/users/me", nil, &me); err == nil {
		c.people.Put("me", me)
	}
	return me, err
}

func (c *Channel) user(ctx context.Context, id string) (user, error) {
	return c.people.Get(id, func() (found user, _ error) {
		err := c.api.Get(ctx, "/users/"+id, nil, &found)
		return found, err
	})
}

func (c *Channel) room(ctx context.Context, id string) (room, error) {
	return c.rooms.Get(id, func() (found room, _ error) {
		err := c.api.Get(ctx, "/channels/"+id, nil, &found)
		return found, err
	})
}

// roomOf returns a chat's channel. A bare id looks the same for a channel and for a person.
func (c *Channel) roomOf(ctx context.Context, to channel.Address) (room, error) {
	kind, _ := adapter.CutTarget(name, to.Chat)
	id, err := parseID(to.Chat)
	if err != nil {
		return room{}, adapter.Permanent(err)
	}
	return c.rooms.Get(id, func() (direct room, _ error) {
		if kind != "user" {
			if found, err := c.room(ctx, id); kind == "channel" || adapter.AnswerOf(err).Status != http.StatusNotFound {
				return found, err
			}
		}
		me, err := c.user(ctx, "me")
		if err == nil {
			err = c.api.Post(ctx, "/channels/direct", []string{me.ID, id}, &direct)
		}
		return direct, err
	})
}

func judge(a *adapter.Answer) {
	var refusal struct{ ID, Message string }
	if a.Refused && json.Unmarshal(a.Body, &refusal) == nil {
		a.Code, a.Message = refusal.ID, refusal.Message
	}
	if a.Status == http.StatusNotImplemented { // a feature is switched off
		a.Failure = channel.Permanent
	}
}

func parseID(entry string) (string, error) {
	_, id := adapter.CutTarget(name, entry)
	if id = strings.ToLower(id); len(id) != 26 || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return "", fmt.Errorf("%q is not a Mattermost id of 26 letters and digits; names change hands, so take the id from /whoami or the channel's View Info", entry)
	}
	return id, nil
}
