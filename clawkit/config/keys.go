package config

// Keys that decide who may do what. A slip in one is an error, as is a distinct
// one in the wrong place.
const (
	distinctGuardKeys = `allowFrom groupAllowFrom ownerAllowFrom dmPolicy groupPolicy dmScope groupScope requireMention
		workspaceOnly workspaceAccess toolsBySender deny sandbox tools
		spend dailyUsd monthlyUsd eachGuest`
	guardKeys = distinctGuardKeys + ` $include database channels accounts groups topics enabled policy contextVisibility commands
		accessGroups members session identityLinks sendPolicy agents defaults entries bindings match accountId peer guildId
		teamId roles auth token password trustedProxy allowUsers requiredHeaders autoApproveLocal denyCommands tls profile allow alsoAllow byProvider fs exec elevated mode`
)

// Keys that are valid in OpenClaw, in either generation, and that nothing here
// acts on. To support one, read it and take it off its list.
const (
	anyKey = "*"

	silentRoot = `$schema meta wizard update telemetry secrets accessGroups`
	laterRoot  = `skills mcp diagnostics browser ui acp nodeHost worktreeRoot worktreeAcceleration
		security broadcast approvals transcripts discovery talk cloudWorkers desktop memory surfaces proxy
		canvasHost web audio cli`
	laterLogging = `maxFileBytes consoleStyle redactSensitive redactPatterns audit`
	laterPlugins = `bundledDiscovery`

	laterGateway = `tailscale allowRealIpFallback handshakeTimeoutMs channelHealthCheckMinutes channelStaleEventThresholdMinutes
		channelMaxRestartsPerHour push terminal roles cliAgents webchat portals`
	laterControlUI = `root embedSandbox allowExternalEmbedUrls chatMessageMaxWidth toolTitles sessionObserver environment github
		automaticallyFetchFavicons communityInvite experimental allowInsecureAuth dangerouslyDisableDeviceAuth
		dangerouslyAllowHostHeaderOriginFallback`
	laterNodes  = `browser pluginTools allowSkills`
	laterRemote = `transport tlsFingerprint remotePort sshTarget sshIdentity sshHostKeyPolicy edgeAuth`

	laterAgent = `skills subagents verboseDefault reasoningDefault fastModeDefault
		elevatedDefault humanDelay typingMode memorySearch memory models modelPolicy params runtime contextTokens
		contextInjection contextLimits`
	laterAgentDefaults = laterAgent + ` typingIntervalSeconds imageModel pdfModel
		timeFormat envelopeTimezone envelopeTimestamp envelopeElapsed repoRoot cliBackends llm
		silentReply startupContext`
	laterCompaction = `provider thinkingLevel timeoutSeconds recentTurnsPreserve identifierPolicy identifierInstructions
		customInstructions qualityGuard midTurnPrecheck postIndexSync postCompactionSections maxActiveTranscriptBytes
		maxHistoryShare truncateAfterCompaction notifyUser`
	laterMemoryFlush = `model softThresholdTokens forceFlushTranscriptBytes prompt systemPrompt`
	laterPruning     = `tools hardClear softTrim softTrimRatio hardClearRatio keepLastAssistants minPrunableToolChars`
	laterSandbox     = `scope perSession backend docker ssh browser prune workspaceRoot sessionToolsVisibility`
	laterTools       = `exec elevated web media links message sessions sessions_spawn agentToAgent subagents loopDetection codeMode
		toolSearch experimental`

	laterProvider = `auth authHeader request params region localService injectNumCtxForOpenAICompat`
	silentModel   = `name`
	laterModel    = `compat params thinkingLevelMap`

	laterSession  = `scope store typingIntervalSeconds agentToAgent threadBindings parentForkMaxTokens`
	laterMessages = `statusReactions suppressToolErrors visibleReplies`
	laterCommands = `nativeSkills text bashForegroundMs debug useAccessGroups ownerDisplay
		ownerDisplaySecret`

	silentAccount = `name`
	laterAccount  = `markdown capabilities
		heartbeat healthMonitor actions retry network timeoutSeconds dmHistoryLimit dms direct defaultTo defaultAccount allowBots
		reactionLevel linkPreview execApprovals threadBindings errorPolicy proxy
		webhookUrl webhookSecret webhookPath webhookHost webhookPort webhookCertPath
		nativeStreaming draftChunk`
	laterStreaming = `preview progress nativeTransport`
	laterGroup     = `skills ingest disableAudioPreflight errorPolicy`
)
