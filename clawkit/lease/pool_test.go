package lease_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/clawkit-go/openclaw/clawkit/lease"
)

func TestKeysTakeTurnsAndAWaiterThatLeavesTakesNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, served := lease.NewPool[rune](1), make(chan rune, 8)
		_ = pool.Acquire(t.Context(), 'a')
		impatient, leave := context.WithCancel(t.Context())
		for _, key := range "aaxabfc" {
			ctx := map[bool]context.Context{true: impatient, false: t.Context()}[key == 'x']
			acquire := pool.Acquire
			if key == 'f' {
				acquire = pool.AcquireFirst
			}
			go func() {
				if acquire(ctx, key) == nil {
					served <- key
					pool.Release()
				}
			}()
			synctest.Wait()
		}
		leave()
		synctest.Wait()
		pool.Release()
		synctest.Wait()
		close(served)
		var order string
		for key := range served {
			order += string(key)
		}
		if order != "fabcaa" || pool.Full() {
			t.Errorf("served %s, and full is %v", order, pool.Full())
		}
	})
}
