package gateway

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAnInvitationExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := New(Options{Settings: Settings{Auth: Auth{Token: "secret"}}})
		if err != nil {
			t.Fatal(err)
		}
		first, _ := s.Invite(t.Context())
		second, _ := s.Invite(t.Context())
		time.Sleep(15*time.Minute - time.Second)
		inTime, _ := s.redeem(t.Context(), first.Token, s.policy.Load())
		time.Sleep(time.Second)
		if late, _ := s.redeem(t.Context(), second.Token, s.policy.Load()); !inTime || late {
			t.Errorf("in time: %v, late: %v", inTime, late)
		}
	})
}
