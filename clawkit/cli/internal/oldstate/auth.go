package oldstate

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
)

// Auth is one agent's ways into providers, in the form of auth-profiles.json.
type Auth struct {
	Profiles   map[string]json.RawMessage `json:"profiles"`
	Order      map[string]json.RawMessage `json:"order"`
	UsageStats map[string]json.RawMessage `json:"usageStats"`
}

// Auth returns, by agent, the profiles that are in databases. Those that all agents share count as the main one's.
func (s *State) Auth(ctx context.Context) map[string]Auth {
	type row struct {
		Value embedded[Auth] `json:"value"`
	}
	all := map[string]Auth{}
	add := func(agent string, rows []row) {
		for _, r := range rows {
			if _, ok := all[agent]; !ok {
				all[agent] = Auth{map[string]json.RawMessage{}, map[string]json.RawMessage{}, map[string]json.RawMessage{}}
			}
			maps.Copy(all[agent].Profiles, r.Value.value.Profiles)
			maps.Copy(all[agent].Order, r.Value.value.Order)
			maps.Copy(all[agent].UsageStats, r.Value.value.UsageStats)
		}
	}
	add(sessionkey.DefaultAgent, query[row](ctx, s.shared, "config_machine_state",
		"SELECT value_json AS value FROM config_machine_state WHERE state_key IN ('authProfiles.store', 'authProfiles.state') ORDER BY state_key DESC"))
	for _, a := range s.agents {
		add(sessionkey.AgentID(a.id), query[row](ctx, a.db, "auth_profile_store", "SELECT store_json AS value FROM auth_profile_store"))
		add(sessionkey.AgentID(a.id), query[row](ctx, a.db, "auth_profile_state", "SELECT state_json AS value FROM auth_profile_state"))
	}
	return all
}

// AuthFiles counts the profiles in the files of the older generation, and names the files of still older ones.
func (s *State) AuthFiles() (profiles int, older []string) {
	names := []string{"credentials/oauth.json"}
	for _, a := range s.agents {
		var file Auth
		s.readJSON("agents/"+a.id+"/agent/auth-profiles.json", &file)
		profiles, names = profiles+len(file.Profiles), append(names, "agents/"+a.id+"/agent/auth.json")
	}
	for _, name := range names {
		if profiles == 0 && exists(s.path(name)) {
			older = append(older, name)
		}
	}
	return profiles, older
}
