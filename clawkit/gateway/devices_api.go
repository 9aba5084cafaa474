package gateway

import (
	"cmp"
	"context"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

func (s *Server) serveDevices() {
	s.Announce(protocol.DevicePairRequested.Name, protocol.DevicePairResolved.Name)
	handleDevices(s, protocol.DevicePairList, s.listDevices)
	handleDevices(s, protocol.DevicePairApprove, s.approveDevice)
	handleDevices(s, protocol.DevicePairReject, s.rejectDevice)
	handleDevices(s, protocol.DevicePairRemove, s.removeDevice)
	handleDevices(s, protocol.DeviceTokenRotate, s.rotateToken)
	handleDevices(s, protocol.DeviceTokenRevoke, s.revokeToken)
}

// handleDevices runs a handler with the devices loaded and locked, and then closes the connections it cut off.
func handleDevices[P, R any](s *Server, m protocol.Method[P, R], handler func(context.Context, *Call, P) (R, error)) {
	Handle(s, m, func(ctx context.Context, call *Call, params P) (result R, err error) {
		unlock, err := s.lockDevices(ctx)
		if err != nil {
			return result, err
		}
		defer unlock()
		defer s.evictStale()
		return handler(ctx, call, params)
	})
}

// manages reports whether a device is the caller's business.
func (c *Conn) manages(deviceID string) bool {
	return c.login.by != byDeviceToken || c.login.deviceID == deviceID || c.Allows(protocol.Admin)
}

// mayGrant stops a caller from giving or taking away more than it holds.
func (c *Conn) mayGrant(role protocol.Role, scopes protocol.Scopes) error {
	if role != protocol.Operator {
		scopes = protocol.Scopes{protocol.Admin}
	}
	for _, scope := range scopes {
		if !c.Allows(scope) {
			return protocol.MissingScope(scope)
		}
	}
	return nil
}

func (s *Server) listDevices(_ context.Context, call *Call, _ protocol.Empty) (list protocol.DevicePairListResult, _ error) {
	list.Pending = slices.DeleteFunc(s.devices.waiting(), func(r protocol.PairRequest) bool { return !call.manages(r.DeviceID) })
	for id, known := range s.devices.all() {
		if call.manages(id) {
			list.Paired = append(list.Paired, known.public())
		}
	}
	slices.SortFunc(list.Paired, func(a, b protocol.PairedDevice) int {
		return cmp.Or(cmp.Compare(b.ApprovedAtMs, a.ApprovedAtMs), cmp.Compare(a.DeviceID, b.DeviceID))
	})
	return list, nil
}

func (s *Server) findRequest(call *Call, id string) (protocol.PairRequest, error) {
	for _, request := range s.devices.waiting() {
		if request.RequestID == id && call.manages(request.DeviceID) {
			return request, nil
		}
	}
	return protocol.PairRequest{}, protocol.Errorf(protocol.InvalidRequest, "unknown requestId (a request lasts five minutes; connect the device again)")
}

func (s *Server) approveDevice(ctx context.Context, call *Call, params protocol.PairRequestParams) (result protocol.DevicePairApproveResult, _ error) {
	request, err := s.findRequest(call, params.RequestID)
	if err != nil {
		return result, err
	}
	if err := call.mayGrant(request.Role, request.Scopes); err != nil {
		return result, err
	}
	approved := s.devices.approved(request)
	if err := s.devices.save(ctx, approved); err != nil {
		return result, err
	}
	s.resolve(request, "approved")
	return protocol.DevicePairApproveResult{RequestID: request.RequestID, Device: approved.public()}, nil
}

func (s *Server) rejectDevice(_ context.Context, call *Call, params protocol.PairRequestParams) (protocol.DevicePairRejectResult, error) {
	request, err := s.findRequest(call, params.RequestID)
	if err == nil {
		s.resolve(request, "rejected")
	}
	return protocol.DevicePairRejectResult{RequestID: request.RequestID, DeviceID: request.DeviceID}, err
}

func (s *Server) removeDevice(ctx context.Context, call *Call, params protocol.DeviceRef) (protocol.DeviceRef, error) {
	known, ok := s.devices.all()[params.DeviceID]
	if !ok || !call.manages(params.DeviceID) {
		return params, protocol.Errorf(protocol.InvalidRequest, "unknown deviceId")
	}
	for role, g := range known.Grants {
		if err := call.mayGrant(role, g.Scopes); err != nil {
			return params, err
		}
	}
	return params, s.devices.save(ctx, device{DeviceInfo: known.DeviceInfo})
}

// voidGrant returns a copy of a grant that the caller may change, with its tokens ended.
func (s *Server) voidGrant(call *Call, deviceID string, role protocol.Role) (*grant, error) {
	g := s.devices.grant(deviceID, role)
	if g == nil || !call.manages(deviceID) {
		return nil, protocol.Errorf(protocol.InvalidRequest, "unknown deviceId/role")
	}
	g.void()
	return g, call.mayGrant(role, g.Scopes)
}

func (s *Server) rotateToken(ctx context.Context, call *Call, params protocol.DeviceTokenRotateParams) (result protocol.DeviceTokenRotateResult, _ error) {
	g, err := s.voidGrant(call, params.DeviceID, params.Role)
	if err != nil {
		return result, err
	}
	if !g.Scopes.Allow(params.Scopes...) {
		return result, protocol.Errorf(protocol.InvalidRequest, "a rotation cannot add scopes; pair the device again for more")
	}
	if len(params.Scopes) > 0 {
		g.Scopes = knownScopes(params.Scopes)
	}
	g.RotatedAtMs = now()
	result = protocol.DeviceTokenRotateResult{DeviceID: params.DeviceID, Role: g.Role, Scopes: g.Scopes, RotatedAtMs: g.RotatedAtMs, TokenDelivery: "withheld-cross-device"}
	if call.login.by == byDeviceToken && call.login.deviceID == params.DeviceID {
		g.issueToken()
		result.Token, result.TokenDelivery = g.token, "in-band"
	}
	return result, s.devices.save(ctx, s.devices.all()[params.DeviceID].with(*g))
}

func (s *Server) revokeToken(ctx context.Context, call *Call, params protocol.DeviceTokenRevokeParams) (result protocol.DeviceTokenRevokeResult, _ error) {
	g, err := s.voidGrant(call, params.DeviceID, params.Role)
	if err != nil {
		return result, err
	}
	g.RevokedAtMs = now()
	result = protocol.DeviceTokenRevokeResult{DeviceID: params.DeviceID, Role: g.Role, RevokedAtMs: g.RevokedAtMs}
	return result, s.devices.save(ctx, s.devices.all()[params.DeviceID].with(*g))
}
