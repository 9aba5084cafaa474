package sqlite

import (
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/storetest"
)

func TestPortable(t *testing.T) {
	storetest.RunPortable(t, func(t *testing.T) store.Store { return openAt(t, scratch(t)) })
}
