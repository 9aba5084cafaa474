package oauth

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	// margin is how long before its end a token is replaced.
	margin      = time.Minute
	refreshTime = 30 * time.Second
	maxAnswer   = 1 << 20
)

// lasts reports whether the token, if it is not the refused one, is good for another d.
func (t *Token) lasts(d time.Duration, refused string) bool {
	return t != nil && t.Access != "" && t.Access != refused && (t.Expires.IsZero() || time.Until(t.Expires) > d)
}

func (l *Login) token() *Token {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ready
}

func (l *Login) setToken(t *Token) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ready = t
}

// access returns an access token other than refused.
func (l *Login) access(ctx context.Context, opts Options, refused string) (string, error) {
	if t := l.token(); t.lasts(margin, refused) {
		return t.Access, nil
	}
	// A caller that leaves must not cut a refresh short, or the rotated token is lost.
	flight := l.flight.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshTime)
		defer cancel()
		return nil, l.renew(ctx, opts, refused)
	})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-flight:
		// An early refresh may fail while the old token still works.
		if t := l.token(); result.Err == nil || t.lasts(0, refused) {
			return t.Access, nil
		}
		return "", result.Err
	}
}

func (l *Login) renew(ctx context.Context, opts Options, refused string) error {
	// A new login has a new key, and so is not overridden by the successors of the old.
	key := fmt.Sprintf("oauth/%x", sha256.Sum256([]byte(l.Token.Refresh)))
	shared, isShared := opts.Values.(store.Shared)
	if isShared { // another replica may have used the refresh token, or be about to
		hold, err := store.Await(ctx, shared, key)
		if err != nil {
			return fmt.Errorf("cannot read the saved OAuth token: %w", err)
		}
		defer hold.Release()
	}
	if l.token() == nil || isShared {
		token := l.Token
		if opts.Values != nil {
			data, err := opts.Values.Value(ctx, key)
			if err == nil && data != nil {
				token = Token{}
				err = json.Unmarshal(data, &token)
			}
			if err != nil {
				return fmt.Errorf("cannot read the saved OAuth token: %w", err)
			}
		}
		l.setToken(&token)
	}
	for refreshed := false; ; refreshed = true {
		if err := l.save(ctx, opts, key); err != nil || refreshed || l.token().lasts(margin, refused) {
			return err
		}
		var err error
		if l.unsaved, err = l.exchange(ctx, opts, l.token().Refresh); err != nil {
			return fmt.Errorf("cannot refresh the OAuth token: %w", err)
		}
	}
}

func (l *Login) save(ctx context.Context, opts Options, key string) error {
	if l.unsaved == nil {
		return nil
	}
	if opts.Values != nil {
		data, err := json.Marshal(l.unsaved)
		if err == nil {
			err = opts.Values.SetValue(ctx, key, data)
		}
		if err != nil {
			return fmt.Errorf("cannot save the refreshed OAuth token: %w", err)
		}
	}
	l.setToken(l.unsaved)
	l.unsaved = nil
	return nil
}

// exchange is the refresh grant of RFC 6749, section 6. Its errors quote nothing
// that the endpoint says, which may hold a token.
func (l *Login) exchange(ctx context.Context, opts Options, refresh string) (*Token, error) {
	kind := "application/x-www-form-urlencoded"
	body := []byte(url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refresh}, "client_id": {l.ClientID}}.Encode())
	if l.JSON {
		kind = "application/json"
		body, _ = json.Marshal(map[string]string{"grant_type": "refresh_token", "refresh_token": refresh, "client_id": l.ClientID})
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, l.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {kind}, "Accept": {"application/json"}}
	// A bare transport follows no redirect, so the token goes nowhere else.
	res, err := (&http.Transport{Proxy: opts.Proxy, DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	switch res.StatusCode {
	case http.StatusOK:
	case http.StatusBadRequest, http.StatusUnauthorized:
		return nil, fmt.Errorf("HTTP %d; sign in again, or use an API key", res.StatusCode)
	default:
		return nil, fmt.Errorf("HTTP %d", res.StatusCode)
	}
	var answer struct {
		Access  string      `json:"access_token"`
		Refresh string      `json:"refresh_token"`
		Seconds json.Number `json:"expires_in"`
	}
	if json.NewDecoder(io.LimitReader(res.Body, maxAnswer)).Decode(&answer) != nil || answer.Access == "" {
		return nil, errors.New("the answer holds no access token")
	}
	token := &Token{Access: answer.Access, Refresh: cmp.Or(answer.Refresh, refresh)}
	if life, err := time.ParseDuration(answer.Seconds.String() + "s"); err == nil && life > 0 {
		token.Expires = time.Now().Add(life)
	}
	return token, nil
}
