package protocol

// Declarations lists every method and event of this package, in the manual's order.
func Declarations() []Declaration {
	declared := []interface{ Describe() Declaration }{
		Challenge, Connect,
		SystemPresence, Presence, Tick, Shutdown,
		Health, Status, ChannelsStatus, LogsTail, HealthChanged,
		ChatSend, ChatHistory, ChatImages, ChatStartup, ChatAbort, ChatInject, Chat,
		Agent, AgentWait, Send, AgentStream,
		SessionsList, SessionsSubscribe, SessionsMessagesSubscribe, SessionsMessagesUnsubscribe, SessionsDescribe, SessionsResolve, SessionsSearch, SessionsExport, SessionsChanged, SessionMessage,
		SessionsCreate, SessionsSend, SessionsAbort, SessionsPatch, SessionsReset, SessionsDelete, SessionsCompact,
		AgentIdentityGet, AgentsList, AgentsCreate, AgentsUpdate, AgentsDelete, AgentsFilesList, AgentsFilesGet, AgentsFilesSet,
		ModelsList, ToolsCatalog, PluginsList, PluginsSwitch, SkillsStatus, SkillsUpdate, CanvasList,
		SetupStatus, SetupModel, SetupOwner, ChannelsAdd, ChannelsRemove, ChannelLogin, SendersList, SendersApprove, SendersRevoke,
		ConfigGet, ConfigSet, ConfigApply, ConfigPatch, ConfigSchema,
		UsageStatus, UsageCost, SessionsUsage,
		ApprovalRequest, ApprovalWait, ApprovalResolve, ApprovalList, ApprovalRequested, ApprovalResolved,
		CronStatus, CronList, CronGet, CronAdd, CronUpdate, CronRemove, CronRun, CronRuns, CronChanged,
		Wake, SystemEvent, LastHeartbeat, SetHeartbeats, HeartbeatRan,
		MessagesWhy, DeadLettersList, DeadLettersRetry,
		DevicePairList, DevicePairApprove, DevicePairReject, DevicePairRemove, DeviceInvite, DeviceTokenRotate, DeviceTokenRevoke, DevicePairRequested, DevicePairResolved,
		NodeList, NodeDescribe, NodeRename, NodePairList, NodePairApprove, NodePairReject, NodePairRemove, NodePairRequested, NodePairResolved,
		NodeInvoke, NodeInvokeAnswer, NodeReport, NodeInvokeRequested, NodeInvokeCancelled,
		TalkConfig, TalkSpeak, TalkMode, TalkModeChanged,
	}
	all := make([]Declaration, len(declared))
	for i, d := range declared {
		all[i] = d.Describe()
	}
	return all
}
