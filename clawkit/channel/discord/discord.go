// Package discord is a Discord bot: direct chats, servers, threads, slash commands and buttons.
//
// It speaks in the types of discordgo, over the connections of package adapter. Discordgo's own
// session hides close codes, takes no context, and counts an event as seen before it is stored.
package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/adapter"
	"github.com/clawkit-go/openclaw/clawkit/chunk"
	"github.com/clawkit-go/openclaw/clawkit/markup"
)

const (
	name        = "discord"
	maxText     = 2000
	tokenAdvice = "reset the token on the application's Bot page in the Discord Developer Portal, and put the new one in token"
)

// Config is one bot's settings.
type Config struct {
	adapter.Options
	Token string
	// APIURL replaces "https://discord.com/api/v10". Nothing then goes to Discord's own hosts.
	APIURL string
	// MaxLinesPerMessage cuts taller messages, and turns previews off. Zero means no limit.
	MaxLinesPerMessage int
	Intents            struct {
		// MessageContent asks for the text of messages that do not mention the bot. Nil means true.
		MessageContent *bool
	}
}

// Channel is one Discord bot.
type Channel struct {
	config Config
	api    *adapter.API
	pacer  adapter.Pacer

	places   adapter.Lookup[*discordgo.Channel] // by their id and, if direct, by the person's
	roles    adapter.Lookup[[]string]           // of a member
	ownRoles adapter.Lookup[string]             // by server
}

// New returns a bot that has not connected yet.
func New(config Config) *Channel {
	config.Token = strings.TrimPrefix(strings.TrimSpace(config.Token), "Bot ")
	c := &Channel{config: config, api: &adapter.API{
		Name: name, Root: cmp.Or(config.APIURL, "https://discord.com/api/v10"), Options: config.Options, Advice: tokenAdvice, Judge: judge,
		Header: http.Header{"Authorization": {"Bot " + config.Token}, "User-Agent": {"DiscordBot (https://github.com/clawkit-go/openclaw, 1)"}},
	}}
	if config.APIURL == "" {
		c.api.Hosts = []string{".discord.gg"}
	}
	c.pacer.Overall, c.pacer.Chat = adapter.Rate{Burst: 10, Every: 25 * time.Millisecond}, adapter.Rate{Burst: 5, Every: time.Second}
	c.roles.Lasts = 10 * time.Second // they decide access
	return c
}

// Info describes Discord.
func (c *Channel) Info() channel.Info {
	info := channel.Info{
		Channel: name, Dialect: markup.Discord(), Chunk: chunk.Options{Limit: maxText}, Mentions: true, Groups: true, Threads: true,
		Connectionless: true, Buttons: true, MaxFile: 10 << 20, Caption: maxText, MinBlock: 1500,
	}
	if c.config.MaxLinesPerMessage == 0 { // a preview has to stay one message
		info.EditEvery = 1200 * time.Millisecond
	}
	return c.config.Describe(info)
}

// Probe returns the bot's user name.
func (c *Channel) Probe(ctx context.Context) (string, error) {
	var me discordgo.User
	err := c.check()
	if err == nil {
		err = c.api.Get(ctx, "/users/@me", nil, &me)
	}
	return me.Username, err
}

func (c *Channel) check() error {
	if c.config.Token == "" {
		return adapter.Fatal(errors.New("discord: there is no token; copy it from the application's Bot page in the Discord Developer Portal"))
	}
	return nil
}

func judge(a *adapter.Answer) {
	var refusal struct {
		Code       int
		Message    string
		RetryAfter float64 `json:"retry_after"`
	}
	if !a.Refused || json.Unmarshal(a.Body, &refusal) != nil {
		return
	}
	if a.Code = strconv.Itoa(refusal.Code); refusal.RetryAfter > 0 {
		a.RetryAfter = time.Duration(refusal.RetryAfter * float64(time.Second))
	}
	switch refusal.Code {
	case discordgo.ErrCodeOpeningDirectMessagesTooFast:
		a.Failure = channel.Transient
	case discordgo.ErrCodeMissingAccess, discordgo.ErrCodeMissingPermissions:
		a.Message = refusal.Message + "; check the permissions of the bot's role in that channel"
	case discordgo.ErrCodeCannotSendMessagesToThisUser:
		a.Message = refusal.Message + "; they must share a server with the bot, and allow direct messages from it"
	}
}

func refusedAs(err error, code int) bool { return adapter.AnswerOf(err).Code == strconv.Itoa(code) }

// snowflake returns the number of an id, or zero if it is none.
func snowflake(id string) int64 {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil || id[0] < '1' {
		return 0
	}
	return number
}

func parseID(entry string) (string, error) {
	if _, id := adapter.CutTarget(name, entry); snowflake(id) > 0 {
		return id, nil
	}
	return "", fmt.Errorf("%q is not a Discord id; names change hands, so turn on Developer Mode and use Copy ID", entry)
}

func (c *Channel) place(ctx context.Context, id string) (*discordgo.Channel, error) {
	return c.places.Get(id, func() (*discordgo.Channel, error) {
		place := &discordgo.Channel{}
		return place, c.api.Get(ctx, "/channels/"+id, nil, place)
	})
}

// pathTo returns the API's path of a chat. A bare id looks the same for a channel and for a person.
func (c *Channel) pathTo(ctx context.Context, to channel.Address) (string, error) {
	kind, id := adapter.CutTarget(name, cmp.Or(to.Thread, to.Chat))
	if _, err := parseID(id); err != nil {
		return "", adapter.Permanent(err)
	} else if kind == "channel" {
		return "/channels/" + id, nil
	}
	place, err := c.places.Get(id, func() (*discordgo.Channel, error) {
		if kind == "" {
			if place, err := c.place(ctx, id); !refusedAs(err, discordgo.ErrCodeUnknownChannel) {
				return place, err
			}
		}
		direct := &discordgo.Channel{}
		return direct, c.api.Post(ctx, "/users/@me/channels", map[string]string{"recipient_id": id}, direct)
	})
	return "/channels/" + place.ID, err
}
