package telegram_test

import (
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/channel/channeltest"
	"github.com/clawkit-go/openclaw/clawkit/channel/telegram/telegramtest"
)

func with(message, fields object) object {
	maps.Copy(message, fields)
	return message
}

func inGroup(text string, fields object) object {
	return with(telegramtest.Group(team, ann, text), fields)
}

func byBot(text string) object {
	return inGroup(text, object{"message_id": 5, "from": telegramtest.Bot()})
}

func entity(kind string, offset, length int, fields object) object {
	return object{"entities": []object{with(object{"type": kind, "offset": offset, "length": length}, fields)}}
}

func TestMessagesAreTranslated(t *testing.T) {
	type in = channel.Inbound
	type files = []channel.File
	mentioned := func(m *in) { m.Mentioned = true }
	long := strings.Repeat("😀", 2000)
	for name, c := range map[string]struct {
		message object
		text    string
		differs func(*in)
	}{
		"mention after emoji, in another case": {inGroup("😀😀 @Example_Bot hi", nil), "😀😀 @Example_Bot hi", mentioned},
		"mention of a longer name":             {inGroup("@example_bot2 hi", nil), "@example_bot2 hi", nil},
		"name inside code":                     {inGroup("@example_bot", entity("code", 0, 12, nil)), "`@example_bot`", nil},
		"mention by id":                        {inGroup("Bot", entity("text_mention", 0, 3, object{"user": telegramtest.Bot()})), "Bot", mentioned},
		"command for us":                       {inGroup("/new@example_bot now", nil), "/new now", mentioned},
		"command after our name":               {inGroup("@example_bot /status", nil), "/status", mentioned},
		"bare command":                         {inGroup("/status", nil), "/status", nil},
		"hidden link":                          {inGroup("😀 see this", entity("text_link", 7, 4, object{"url": "https://example.com"})), "😀 see [this](https://example.com)", nil},
		"code block":                           {inGroup("a ``` b", entity("pre", 0, 7, object{"language": "go"})), "````go\na ``` b\n````", nil},
		"entity past the end":                  {inGroup("a\r\nb", entity("mention", 3, 99, nil)), "a\nb", nil},
		"part of a long paste":                 {inGroup(long, nil), long, func(m *in) { m.Continues = true }},
		"many bytes but short":                 {inGroup(long[4:], nil), long[4:], nil},
		"topic opened by the bot":              {telegramtest.Topic(team, 9, ann, "hi"), "hi", func(m *in) { m.From.Thread = "9" }},
		"General topic":                        {telegramtest.Topic(team, 1, ann, "hi"), "hi", func(m *in) { m.From.Thread = "1" }},
		"private chat": {telegramtest.Direct(ann, "hi"), "hi", func(m *in) {
			m.Type, m.From.Chat, m.Untrusted.ChatTitle = channel.Direct, "42", ""
		}},
		"reply to the bot is no topic": {inGroup("why?", object{"message_thread_id": 5, "reply_to_message": byBot("No.")}), "why?", func(m *in) {
			m.Mentioned, m.Untrusted.Quoted = true, &channel.Quote{SenderName: "Example", Text: "No."}
		}},
		"picked quote": {inGroup("this", object{"reply_to_message": inGroup("a b c", nil), "quote": object{"text": "b"}}), "this", func(m *in) {
			m.Untrusted.Quoted = &channel.Quote{SenderName: "User 42", Text: "b"}
		}},
		"anonymous admin": {inGroup("hi", object{
			"from":        object{"id": 1087968824, "is_bot": true, "first_name": "Group"},
			"sender_chat": object{"id": team, "type": "supergroup", "title": "Group"}, "author_signature": "Boss",
		}), "hi", func(m *in) { m.Sender, m.Untrusted.SenderName = "-1001234567890", "Boss" }},
		"forward": {inGroup("/new", object{"forward_origin": object{"type": "channel", "chat": object{"id": -7, "title": "News"}}}), "/new", func(m *in) {
			m.Untrusted.ForwardedFrom = "News"
		}},
		"caption": {inGroup("", object{
			"document": object{"file_id": "f", "file_name": "../a.pdf", "file_size": 9}, "media_group_id": "g", "caption": "@example_bot read",
			"caption_entities": []object{{"type": "mention", "offset": 0, "length": 12}},
		}), "@example_bot read", func(m *in) {
			m.Mentioned, m.Album, m.Files = true, "g", files{{Kind: channel.Document, Name: "a.pdf", Size: 9, Ref: "f"}}
		}},
		"voice alone": {inGroup("", object{"voice": object{"file_id": "f"}}), "", func(m *in) {
			m.Files = files{{Kind: channel.Voice, MIME: "audio/ogg", Ref: "f"}}
		}},
		"animation is no document": {inGroup("", object{"animation": object{"file_id": "f"}, "document": object{"file_id": "f"}}), "", func(m *in) {
			m.Files = files{{Kind: channel.Video, Ref: "f"}}
		}},
		"moving sticker": {inGroup("", object{"sticker": object{"file_id": "f", "emoji": "👍", "is_video": true, "thumbnail": object{"file_id": "still"}}}), "", func(m *in) {
			m.Files, m.Untrusted.Attachments = files{{Kind: channel.Sticker, Ref: "still"}}, []string{"sticker 👍"}
		}},
		"reply to a photo": {inGroup("what?", object{"reply_to_message": inGroup("", object{"photo": []object{
			{"file_id": "large", "width": 9, "height": 9}, {"file_id": "small", "width": 1, "height": 1},
		}})}), "what?", func(m *in) {
			m.Files, m.Untrusted.Quoted = files{{Kind: channel.Image, MIME: "image/jpeg", Ref: "large", Quoted: true}}, &channel.Quote{SenderName: "User 42", Text: "[image]"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			want := in{
				ID: "77", EventID: "123456789:77", From: channel.Address{Chat: "-1001234567890"}, Type: channel.Group,
				Sender: "42", Time: time.Unix(1e9, 0).UTC(),
				Untrusted: channel.Untrusted{Text: c.text, SenderName: "User 42", ChatTitle: "Group"},
			}
			if c.differs != nil {
				c.differs(&want)
			}
			server, bot := inMemory()
			server.Push(with(c.message, object{"message_id": 77, "date": 1_000_000_000}))
			if got := channeltest.Listen(t, bot, nil).Next(); !reflect.DeepEqual(got, want) {
				t.Errorf("\n got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestWhatNobodyWroteToUsStartsNothing(t *testing.T) {
	server, bot := inMemory()
	server.PushUpdate("edited_message", inGroup("edited", object{"message_id": 1}))
	server.Push(
		inGroup("", object{"new_chat_members": []object{telegramtest.Bot()}}),
		inGroup("", object{"pinned_message": byBot("pinned")}),
		inGroup("", object{"migrate_to_chat_id": -1009}),
		inGroup("/new@other_bot", object{"reply_to_message": byBot("answer")}),
		inGroup("@example_bot hi", object{"from": object{"id": 9, "is_bot": true}}),
		inGroup("real", nil),
	)
	expectText(t, channeltest.Listen(t, bot, nil), "real")
}

func FuzzEntities(f *testing.F) {
	f.Add("😀 /a@example_bot", "bot_command", 3, 14)
	f.Add("😀`", "code", 1, 2)
	f.Add("x", "pre", -1, math.MaxInt/2+1)
	f.Fuzz(func(t *testing.T, text, kind string, offset, length int) {
		server, bot := inMemory()
		server.Push(with(telegramtest.Direct(ann, text+"."), entity(kind, offset, length, nil)))
		if got := channeltest.Listen(t, bot, nil).Next().Untrusted.Text; !strings.Contains(got, ".") {
			t.Errorf("the end of the text is missing from %q", got)
		}
	})
}
