package clawkit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/usage"
)

func payerOf(session string, in store.Input) usage.Payer {
	return usage.Payer{Agent: in.Agent, Session: session, Sender: senderOfInput(in), Owner: in.Owner}
}

// warnOwners writes to each owner's direct chat that a cap is near or reached.
func (s *Service) warnOwners(standing usage.Standing) {
	text := "Spending is near " + standing.String() + "."
	if standing.Reached() {
		text = "Spending has reached " + standing.String() + ". " +
			choose(standing.Cap.Downgrade, "The cheaper model takes over", "Model calls under it stop") + " until the period ends or you raise it."
	}
	s.log.Warn(text)

	ctx := context.WithoutCancel(s.ctx)
	chats, err := s.ownerChats(ctx)
	in := intake{Service: s}
	for _, chat := range chats {
		// The key keeps a restart from repeating the warning.
		key := fmt.Sprint("spending\n", chat, standing.Cap, standing.Since, standing.Monthly, standing.Reached())
		in.respond(store.Arrival{Key: key}, reply{to: store.Input{Message: channel.Inbound{From: chat}}, text: text})
	}
	if err == nil {
		err = in.commit(ctx)
	}
	if err != nil {
		s.log.Error("the owner could not be warned", "error", err)
	}
}

// ownerChats lists one direct chat for each owner, on the default account if their app has several.
func (s *Service) ownerChats(ctx context.Context) (chats []channel.Address, err error) {
	approved, err := s.desk.Approved(ctx)
	for _, p := range approved {
		if p.Owner {
			chats = append(chats, channel.Address{Channel: p.Channel, Account: p.Account, Chat: p.ID})
		}
	}
	gate := s.setup().gate
	if len(chats) > 0 && len(gate.Owners) == 0 {
		return chats, err
	}
	for _, owner := range gate.OwnerIDs() {
		app, id, _ := strings.Cut(owner, ":")
		var chat channel.Address
		for _, at := range s.addresses() {
			if at.Channel == app && (chat.Channel == "" || at.Account == channel.DefaultAccount) {
				chat = at
			}
		}
		if chat.Chat = id; chat.Channel != "" {
			chats = append(chats, chat)
		}
	}
	return chats, err
}

// spendingOf selects the calls that an asker may know of: all for the owner in
// private, the chat's in a group, and otherwise their own.
func spendingOf(session string, asker store.Input) store.Query {
	switch {
	case isPrivate(asker):
		return store.Query{}
	case !asker.Message.IsDirect():
		return store.Query{Session: session}
	default:
		return store.Query{Sender: senderID(asker.Message)}
	}
}

func (s *Service) spentSince(ctx context.Context, query store.Query, day string) (string, error) {
	query.Since = day
	totals, err := s.store.Spending(ctx, query)
	return usage.Describe(append(totals, store.Total{})[0]), err
}

// usageReport writes the answer to /usage.
func (s *Service) usageReport(ctx context.Context, session string, asker store.Input, args string) (string, error) {
	query := spendingOf(session, asker)
	var r report
	for _, period := range [][2]string{{"Today", s.setup().meter.Today()}, {"This month", s.setup().meter.MonthStart()}} {
		spent, err := s.spentSince(ctx, query, period[1])
		if err != nil {
			return "", err
		}
		r.add(period[0], spent)
	}
	standings, err := s.setup().meter.Standings(ctx, payerOf(session, asker))
	if err != nil {
		return "", err
	}
	for _, standing := range standings {
		if isPrivate(asker) || asker.Message.IsDirect() && standing.Cap.Sender != "" {
			r.add("Limit", standing.String())
		}
	}

	query.Since, query.By = s.setup().meter.MonthStart(), store.ByModel
	by := store.Dimension(strings.TrimSuffix(strings.ToLower(args), "s"))
	if by == store.ByDay || isPrivate(asker) && slices.Contains([]store.Dimension{store.ByAgent, store.BySession, store.BySender}, by) {
		query.By = by
	}
	totals, err := s.store.Spending(ctx, query)
	if err != nil {
		return "", err
	}
	r.table("This month by "+string(query.By), totals, query.By != store.ByDay)
	return r.String(), nil
}

// Meter returns the meter of the bot's calls, for its calendar and the standing of its caps.
func (s *Service) Meter() *usage.Meter { return s.setup().meter }
