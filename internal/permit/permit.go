// Package permit lets a call that has had to wait ask whether it may still go ahead.
package permit

import "context"

type key struct{}

// With returns a context on which [Check] calls check.
func With(ctx context.Context, check func(context.Context) error) context.Context {
	return context.WithValue(ctx, key{}, check)
}

// Check may wait. It returns nil where nothing was set.
func Check(ctx context.Context) error {
	if check, ok := ctx.Value(key{}).(func(context.Context) error); ok {
		return check(ctx)
	}
	return nil
}
