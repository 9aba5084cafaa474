package protocol

// Skills.
var (
	SkillsStatus = Method[AgentRef, SkillsStatusResult]{Name: "skills.status", Scope: Read, Doc: "Lists an agent's skills, and what keeps any from working.", Ignored: "sessionKey"}
	SkillsUpdate = Method[SkillsUpdateParams, SkillsUpdateResult]{Name: "skills.update", Scope: Admin, Doc: "Changes a skill's entry in the config."}
)

// AgentRef names an agent; empty is the default one.
type AgentRef struct {
	AgentID string `json:"agentId,omitzero"`
}

// SkillsStatusResult is the result of [SkillsStatus].
type SkillsStatusResult struct {
	WorkspaceDir     string      `json:"workspaceDir"`
	ManagedSkillsDir string      `json:"managedSkillsDir"`
	Skills           List[Skill] `json:"skills"`
	Problems         []string    `json:"problems,omitzero"` // of those that cannot be loaded
}

// Skill is one SKILL.md.
type Skill struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Source      string   `json:"source"`
	FilePath    string   `json:"filePath"`
	SkillKey    string   `json:"skillKey"`
	PrimaryEnv  string   `json:"primaryEnv,omitzero"` // the variable that gets its API key
	Eligible    bool     `json:"eligible"`
	Disabled    bool     `json:"disabled"`
	Unmet       []string `json:"unmet,omitzero"` // why it is not eligible
}

// SkillsUpdateParams are the params of [SkillsUpdate].
type SkillsUpdateParams struct {
	SkillKey string            `json:"skillKey" jsonschema:"minLength=1"`
	Enabled  *bool             `json:"enabled,omitzero"`
	APIKey   *string           `json:"apiKey,omitzero"` // empty removes it, as it does a variable
	Env      map[string]string `json:"env,omitzero"`
}

// SkillsUpdateResult is the result of [SkillsUpdate].
type SkillsUpdateResult struct {
	OK       bool   `json:"ok"`
	SkillKey string `json:"skillKey"`
}
