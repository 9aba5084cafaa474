package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

func (s *Server) serveNodes() {
	s.Announce(protocol.NodePairRequested.Name, protocol.NodePairResolved.Name, protocol.NodeInvokeRequested.Name, protocol.NodeInvokeCancelled.Name)
	Handle(s, protocol.NodeList, func(ctx context.Context, _ *Call, _ protocol.Empty) (protocol.NodeListResult, error) {
		nodes, err := s.Nodes(ctx)
		return protocol.NodeListResult{TS: now(), Nodes: nodes}, err
	})
	Handle(s, protocol.NodeDescribe, func(ctx context.Context, _ *Call, ref protocol.NodeRef) (protocol.NodeInfo, error) {
		return s.Node(ctx, ref.NodeID)
	})
	Handle(s, protocol.NodePairList, s.listOffers)
	Handle(s, protocol.NodePairApprove, func(ctx context.Context, call *Call, params protocol.PairRequestParams) (protocol.NodePairResult, error) {
		return s.decideOffer(ctx, call.Conn, params.RequestID, true)
	})
	Handle(s, protocol.NodePairReject, func(ctx context.Context, call *Call, params protocol.PairRequestParams) (protocol.NodePairResult, error) {
		return s.decideOffer(ctx, call.Conn, params.RequestID, false)
	})
	handleDevices(s, protocol.NodeRename, s.renameNode)
	handleDevices(s, protocol.NodePairRemove, s.removeNode)
	Handle(s, protocol.NodeInvoke, s.serveInvoke)
	Handle(s, protocol.NodeInvokeAnswer, s.takeAnswer)
}

func unknownNode() error { return protocol.Errorf(protocol.InvalidRequest, "unknown nodeId") }

// Nodes lists the paired nodes, by name. With none it takes no lock.
func (s *Server) Nodes(ctx context.Context) (nodes []protocol.NodeInfo, err error) {
	if err := s.devices.load(ctx); err != nil {
		return nil, err
	}
	for id := range s.devices.all() {
		if node, _, ok := s.node(id); ok {
			nodes = append(nodes, node)
		}
	}
	slices.SortFunc(nodes, func(a, b protocol.NodeInfo) int {
		return cmp.Or(cmp.Compare(a.DisplayName, b.DisplayName), cmp.Compare(a.NodeID, b.NodeID))
	})
	return nodes, nil
}

// Node describes one paired node.
func (s *Server) Node(ctx context.Context, id string) (protocol.NodeInfo, error) {
	err := s.devices.load(ctx)
	node, _, ok := s.node(id)
	if !ok {
		err = cmp.Or(err, unknownNode())
	}
	return node, err
}

// node also returns the node's newest connection, or nil.
func (s *Server) node(id string) (_ protocol.NodeInfo, _ *Conn, ok bool) {
	g, known := s.devices.grant(id, protocol.Node), s.devices.all()[id]
	if g == nil {
		return protocol.NodeInfo{}, nil, false
	}
	// The name is the one that was approved, so that a node cannot later pass for another.
	node := protocol.NodeInfo{NodeID: id, DisplayName: cmp.Or(g.Name, known.DisplayName), Platform: known.Platform, Paired: true}
	offered, c := g.Commands, s.connOfNode(id)
	if c != nil {
		l := &c.login
		offered, node.Connected, node.ConnectedAtMs, node.Dialled = l.commands, true, l.at, l.from.host
		node.Version, node.RemoteIP, node.Caps, node.Permissions = l.client.Version, l.from.address(), slices.Clone(l.caps), maps.Clone(l.permissions)
	}
	for _, command := range offered {
		switch {
		case !slices.Contains(g.Commands, command):
		case s.policy.Load().allowsCommand(known.Platform, command):
			node.Commands = append(node.Commands, command)
		default:
			node.Withheld = append(node.Withheld, command)
		}
	}
	s.devices.mu.Lock()
	defer s.devices.mu.Unlock()
	for _, offer := range s.devices.liveOffers() {
		if offer.NodeID == id {
			node.PendingRequestID, node.PendingCommands = offer.RequestID, slices.Clone(offer.Commands)
		}
	}
	return node, c, true
}

func (s *Server) connOfNode(id string) *Conn {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for c := range s.eachMember {
		if c.login.role == protocol.Node && c.login.deviceID == id && s.holds(&c.login) {
			return c
		}
	}
	return nil
}

// liveOffers leaves out those of nodes that were removed. It needs d.mu.
func (d *devices) liveOffers() []protocol.NodePairRequest {
	d.offers = slices.DeleteFunc(d.offers, func(o protocol.NodePairRequest) bool { return d.grant(o.NodeID, protocol.Node) == nil })
	return d.offers
}

// requestCommands asks the operators if a node that logs in offers more than is approved.
// Another offer gets another id, so that only what was shown is approved.
func (s *Server) requestCommands(c *Conn) {
	d, l := &s.devices, &c.login
	if l.role != protocol.Node {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	g := d.grant(l.deviceID, l.role)
	d.offers = slices.DeleteFunc(d.offers, func(o protocol.NodePairRequest) bool {
		return o.NodeID == l.deviceID && !slices.Equal(o.Commands, l.commands)
	})
	if g == nil || slices.ContainsFunc(d.offers, func(o protocol.NodePairRequest) bool { return o.NodeID == l.deviceID }) ||
		!slices.ContainsFunc(l.commands, func(command string) bool { return !slices.Contains(g.Commands, command) }) {
		return
	}
	offer := protocol.NodePairRequest{RequestID: strings.ToLower(rand.Text()), NodeID: l.deviceID, DisplayName: cmp.Or(g.Name, d.all()[l.deviceID].DisplayName),
		Platform: l.client.Platform, RemoteIP: l.from.address(), Commands: l.commands, TS: now()}
	d.offers = append(d.offers, offer)
	s.log.Info("a node's commands wait for approval", "request", offer.RequestID, "node", offer.DisplayName, "commands", l.commands)
	Publish(s, protocol.NodePairRequested, offer)
}

func (s *Server) listOffers(ctx context.Context, call *Call, _ protocol.Empty) (list protocol.NodePairListResult, err error) {
	list.Paired, err = s.Nodes(ctx)
	list.Paired = slices.DeleteFunc(list.Paired, func(n protocol.NodeInfo) bool { return !call.manages(n.NodeID) })
	s.devices.mu.Lock()
	defer s.devices.mu.Unlock()
	list.Pending = slices.DeleteFunc(slices.Clone(s.devices.liveOffers()), func(o protocol.NodePairRequest) bool { return !call.manages(o.NodeID) })
	return list, err
}

// DecideNode approves or rejects the commands of a node's pending request, on the owner's word.
func (s *Server) DecideNode(ctx context.Context, requestID string, approve bool) error {
	_, err := s.decideOffer(ctx, &Conn{login: login{scopes: protocol.Scopes{protocol.Admin}}}, requestID, approve)
	return err
}

func (s *Server) decideOffer(ctx context.Context, by *Conn, requestID string, approve bool) (result protocol.NodePairResult, _ error) {
	d := &s.devices
	unlock, err := s.lockDevices(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	i := slices.IndexFunc(d.liveOffers(), func(o protocol.NodePairRequest) bool { return o.RequestID == requestID && by.manages(o.NodeID) })
	if i < 0 {
		return result, protocol.Errorf(protocol.InvalidRequest, "unknown requestId (node.pair.list has those that wait; a device's own request is another)")
	}
	offer := d.offers[i]
	result = protocol.NodePairResult{RequestID: requestID, NodeID: offer.NodeID, Decision: "rejected", TS: now()}
	if approve {
		for _, command := range offer.Commands {
			if scope := commandScope(command); !by.Allows(scope) {
				return result, protocol.MissingScope(scope)
			}
		}
		g := d.grant(offer.NodeID, protocol.Node)
		g.Commands, result.Decision = offer.Commands, "approved"
		if err := d.save(ctx, d.all()[offer.NodeID].with(*g)); err != nil {
			return result, err
		}
	}
	d.offers = slices.Delete(d.offers, i, i+1)
	Publish(s, protocol.NodePairResolved, result)
	if c := s.connOfNode(offer.NodeID); c != nil {
		c.tell(protocol.NodePairResolved.Name, result)
	}
	return result, nil
}

func (s *Server) renameNode(ctx context.Context, call *Call, params protocol.NodeName) (protocol.NodeName, error) {
	g := s.devices.grant(params.NodeID, protocol.Node)
	if g == nil || !call.manages(params.NodeID) {
		return params, unknownNode()
	}
	g.Name = strings.TrimSpace(params.DisplayName)
	return params, s.devices.save(ctx, s.devices.all()[params.NodeID].with(*g))
}

func (s *Server) removeNode(ctx context.Context, _ *Call, ref protocol.NodeRef) (protocol.NodeRef, error) {
	if s.devices.grant(ref.NodeID, protocol.Node) == nil {
		return ref, unknownNode()
	}
	known := s.devices.all()[ref.NodeID]
	known.Grants = maps.Clone(known.Grants)
	delete(known.Grants, protocol.Node)
	return ref, s.devices.save(ctx, known)
}
