package botapi

import (
	"context"
	"errors"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/pairing"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

func (a *api) serveSenders() {
	desk := &pairing.Desk{Store: a.bot.Store()}
	serve(a, protocol.SendersList, func(ctx context.Context, _ protocol.Empty) (result protocol.SendersListResult, _ error) {
		pending, pendingErr := desk.Pending(ctx)
		approved, err := desk.Approved(ctx)
		for _, p := range slices.Concat(pending, approved) {
			result.Senders = append(result.Senders, pairedSender(p))
		}
		return result, errors.Join(pendingErr, err)
	})
	serve(a, protocol.SendersApprove, func(ctx context.Context, p protocol.SendersApproveParams) (protocol.PairedSender, error) {
		approved, err := desk.Approve(ctx, p.Channel, p.Code, p.Owner)
		if errors.Is(err, pairing.ErrUnknownCode) {
			err = invalid("%v", err)
		}
		return pairedSender(approved), err
	})
	serve(a, protocol.SendersRevoke, func(ctx context.Context, p protocol.SenderRef) (protocol.SenderRef, error) {
		err := desk.Revoke(ctx, store.Sender{Channel: p.Channel, Account: sessionkey.AccountID(p.AccountID), ID: p.SenderID})
		if errors.Is(err, pairing.ErrNotPaired) {
			err = invalid("%v", err)
		}
		return p, err
	})
}

func pairedSender(p store.Pairing) protocol.PairedSender {
	return protocol.PairedSender{SenderRef: protocol.SenderRef{AccountRef: protocol.AccountRef{Channel: p.Channel, AccountID: p.Account}, SenderID: p.ID},
		Name: p.Name, Code: p.Code, TS: millis(p.Requested), Approved: p.Approved, Owner: p.Owner}
}
