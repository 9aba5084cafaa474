package clawkit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/command"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// The values of [store.Input.Command].
const (
	doReset   = "new"
	doCompact = "compact"
	doTool    = "tool"    // the text is the tool's name, a space, and its arguments
	doCommand = "command" // the text is the command's name, a space, and its arguments
	doAside   = "btw"
	doErase   = "erase"
	doInject  = "inject"
)

// handler is a slash command. One with neither function is a directive.
type handler struct {
	names, description string // the name, and then its aliases
	// now adds its work to the commit of the message's arrival. It must not wait for anything slow.
	now func(*order, context.Context) error
	// aside runs after that commit, beside the session's runs, if there is no now or that asks for it.
	aside           func(*session, context.Context, store.Input) (reply, error)
	owner, unlisted bool
}

func builtIn() []handler {
	return []handler{
		{names: "new reset", description: "Start a fresh conversation; text after it is the first message", now: (*order).reset},
		{names: "stop", description: "Stop the current run and drop waiting messages", now: (*order).stop},
		{names: "status", description: "Show the model, the session and any problems", now: (*order).status},
		{names: "model", description: "Show or switch the model"},
		{names: "models", description: "List the models, or one provider's", now: (*order).models},
		{names: "think thinking t", description: "Set how hard the model thinks"},
		{names: "compact", description: "Summarise the conversation so far; text after it says what to keep", now: (*order).compact},
		{names: "btw side", description: "Ask a side question that stays out of the conversation", now: (*order).btw},
		{names: "steer tell", description: "Add to the current run, whatever the queue mode", now: (*order).steer},
		{names: "queue", description: "Set what happens to messages during a run"},
		{names: "tts", description: "Turn spoken answers on or off", now: (*order).tts, aside: (*session).speak},
		{names: "usage", description: "Show tokens and cost, or put them under each answer", now: (*order).usage},
		{names: "context", description: "Show what fills the model's context", aside: (*session).contextReport},
		{names: "tools", description: "List the tools that you have here", aside: (*session).toolsReport},
		{names: "tasks subagents", description: "List this conversation's sub-agents; log or info shows one", aside: (*session).tasksReport},
		{names: "name", description: "Name this conversation", now: (*order).name},
		{names: "verbose v", description: "Show tool calls"},
		{names: "reasoning reason", description: "Show the model's reasoning", owner: true},
		{names: "trace", description: "Show each step of a run under its answer", owner: true},
		{names: "elevated elev", description: "Set whether commands may leave the sandbox", owner: true},
		{names: "exec", description: "Set where commands run and when you are asked", owner: true},
		{names: "approve", description: "Answer a request for approval", now: (*order).approve},
		{names: "activation", description: "In a group, answer on a mention or always", now: (*order).activation, owner: true},
		{names: "send", description: "Turn answers in this conversation on or off", now: (*order).send, owner: true},
		{names: "export-session export export_session", description: "Send this conversation as a file", aside: (*session).export, owner: true},
		{names: "fast", unlisted: true},
		{names: "whoami id", description: "Show your id", now: (*order).whoami},
		{names: "help commands start", description: "List these commands", now: (*order).help},
	}
}

// commandTable is a bot's commands.
type commandTable struct {
	specs      command.Set
	handlers   map[string]handler
	resetWords []string
}

func (c *commandTable) fill(b *Bot) error {
	all := builtIn()
	for _, own := range b.Commands {
		if own.Run == nil {
			return fmt.Errorf("the command %q has no Run", own.Name)
		}
		names := strings.Join(append([]string{own.Name}, own.Aliases...), " ")
		all = append(all, handler{names: strings.ToLower(names), description: own.Description, aside: custom(own), owner: own.Owner, unlisted: own.Unlisted})
		if own.Name == "" || strings.ContainsAny(names, "/:") || len(strings.Fields(names)) != 1+len(own.Aliases) {
			return fmt.Errorf("the command %q needs a name of one word, without a slash", own.Name)
		}
	}
	c.handlers, c.resetWords = make(map[string]handler, len(all)), b.ResetWords
	for _, h := range all {
		names := strings.Fields(h.names)
		for _, name := range names {
			if _, taken := c.specs.Parse("/" + name); taken {
				return fmt.Errorf("two commands are named /%s; rename yours", name)
			}
		}
		c.specs, c.handlers[names[0]] = append(c.specs, command.Spec{Name: names[0], Aliases: names[1:], Description: h.description}), h
	}
	return nil
}

func (c *commandTable) in(msg channel.Inbound) (command.Call, bool) {
	text := strings.TrimSpace(msg.Untrusted.Text)
	if msg.Untrusted.ForwardedFrom != "" || msg.Event != "" {
		return command.Call{}, false
	}
	for _, word := range c.resetWords {
		if rest := text[min(len(word), len(text)):]; strings.EqualFold(text[:len(text)-len(rest)], word) && (rest == "" || rest[0] == ' ' || rest[0] == '\n') {
			return command.Call{Name: "new", Args: strings.TrimSpace(rest)}, true
		}
	}
	return c.specs.Parse(text)
}

// offered lists the commands that a sender may use.
func (c *commandTable) offered(to store.Input) command.Set {
	return slices.DeleteFunc(slices.Clone(c.specs), func(spec command.Spec) bool {
		h := c.handlers[spec.Name]
		return h.unlisted || h.owner && !isAdmin(to)
	})
}

// isAdmin reports whether an input may use the owner's commands.
func isAdmin(in store.Input) bool { return in.Owner && !in.Limited }

// order is one message from someone who may use commands.
type order struct {
	*intake
	arrival     store.Arrival
	input       store.Input
	typed, args string
}

// obey runs the command or the directives in a message, and queues what is left for the model.
func (in *intake) obey(ctx context.Context, arrival store.Arrival, input store.Input) error {
	o := &order{intake: in, arrival: arrival, input: input, typed: strings.TrimSpace(input.Message.Untrusted.Text)}
	table := &in.setup().commands
	call, isCommand := table.in(input.Message)
	if !isCommand && input.Message.Untrusted.ForwardedFrom == "" && isStopWord(o.typed) && in.Busy(input.Session) {
		call, isCommand = command.Call{Name: "stop"}, true
	}
	if isCommand && call.Name != "send" {
		if muted, err := o.muted(ctx); err != nil || muted {
			in.ignore(input.Message, "session.sendPolicy forbids replies here")
			return err
		}
	}
	h := table.handlers[call.Name]
	if h.now == nil && h.aside == nil || call.Args != "" && isInline(o.typed) {
		return o.direct(ctx)
	}
	in.tell(input.Message, trace.Queue, "run as the command /"+call.Name)
	o.args, o.input.Message.Untrusted.Text = call.Args, call.Args
	switch {
	case h.owner && !isAdmin(input):
		return o.say(ownersOnly(call.Name))
	case h.now == nil:
		o.input.Message.Untrusted.Text = call.Name + " " + call.Args
		return o.putAside(doCommand)
	}
	return h.now(o, ctx)
}

// muted reports whether the config forbids replies here, and /send has not allowed them.
func (o *order) muted(ctx context.Context) (bool, error) {
	if !mutes(o.setup().manner(o.input.Message.From), o.input, store.Settings{}) {
		return false, nil
	}
	settings, err := o.settings(ctx)
	return settings.Send != "on", err
}

// isInline reports whether a command takes no arguments, so that the words after it are for the model.
func isInline(typed string) bool {
	name, _ := cutWord(typed)
	return slices.Contains([]string{"/help", "/commands", "/status", "/whoami", "/id"}, strings.ToLower(name))
}

func cutWord(text string) (first, rest string) {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func ownersOnly(name string) string { return "Only the owner can use /" + name + "." }

func (o *order) say(text string, buttons ...channel.Button) error {
	o.respond(o.arrival, reply{to: o.input, text: text, buttons: buttons})
	return nil
}

// further is one more arrival that the same message makes.
func (o *order) further(what string) store.Arrival {
	return store.Arrival{Key: choose(o.arrival.Key == "", "", o.arrival.Key+"\n"+what), Session: o.arrival.Session}
}

func (o *order) settings(ctx context.Context) (store.Settings, error) {
	return o.settingsOf(ctx, store.Input{Session: o.input.Session, Message: o.input.Message})
}

// settingsOf returns what holds for an input: its own settings, over its session's, over the account's.
func (s *Service) settingsOf(ctx context.Context, in store.Input) (store.Settings, error) {
	state, err := s.store.Session(ctx, in.Session)
	msg, manner := in.Message, s.setup().manner(in.Message.From)
	defaults := manner.Defaults
	for _, chat := range [...]string{msg.From.Chat, msg.FormerChat, msg.ParentChat, route.Any} {
		if model := manner.Models[chat]; model != "" {
			defaults.Model = model
			break
		}
	}
	return in.Settings.Over(state.Settings.Over(defaults)), err
}

func (o *order) compact(context.Context) error {
	o.input.Command = doCompact
	o.enqueue(o.arrival, o.input)
	return nil
}

func (o *order) steer(context.Context) error {
	if o.args == "" {
		return o.say("Write `/steer` and then what the current run should know.")
	}
	o.input.Settings.Queue.Mode = store.Steer
	o.enqueue(o.arrival, o.input)
	return nil
}

func (o *order) btw(context.Context) error {
	if o.args == "" {
		return o.say("Write `/btw` and then your question.")
	}
	return o.putAside(doAside)
}

func (o *order) approve(context.Context) error { return o.say(o.answerApproval(o.input, o.args)) }
