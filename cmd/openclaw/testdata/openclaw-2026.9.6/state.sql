-- Written by openclaw@2026.9.6 (MIT licence) between a fake Telegram and a fake model. Only these tables and rows are kept,
-- without their constraints and the copies of prompts, and with the home directory replaced.
PRAGMA user_version = 18;
CREATE TABLE agent_databases (agent_id TEXT, path TEXT, schema_version INTEGER, last_seen_at INTEGER, size_bytes INTEGER, PRIMARY KEY (agent_id, path));
INSERT INTO agent_databases VALUES ('main','agents/main/agent/openclaw-agent.sqlite',23,1799083727090,4096);
CREATE TABLE config_machine_state (state_key TEXT, value_json TEXT, updated_at_ms INTEGER, PRIMARY KEY (state_key));
INSERT INTO config_machine_state VALUES ('auth.sharedStore','{"location":"state-db"}',1799083703014);
INSERT INTO config_machine_state VALUES ('authProfiles.store','{"version":1,"profiles":{"anthropic:manual":{"type":"api_key","provider":"anthropic","key":"sk-ant-api03-fixture-not-a-real-key"}}}',1799083872275);
CREATE TABLE cron_jobs (store_key TEXT, job_id TEXT, declaration_key TEXT, owner_agent_id TEXT, name TEXT, description TEXT, enabled INTEGER, agent_id TEXT, payload_kind TEXT, job_json TEXT, grant_definition_revision TEXT, grant_definition_generation INTEGER, grant_definition_updated_at INTEGER, state_json TEXT, runtime_updated_at_ms INTEGER, schedule_identity TEXT, sort_order INTEGER, updated_at INTEGER, PRIMARY KEY (store_key, job_id));
INSERT INTO cron_jobs VALUES ('/home/user/.openclaw/cron/jobs.json','514e36cf-0a19-4ec5-bd93-cf2d6f504336','memory-core:memory-dreaming-promotion',NULL,'Memory Dreaming Promotion',NULL,1,NULL,'agentTurn','{"id":"514e36cf-0a19-4ec5-bd93-cf2d6f504336","declarationKey":"memory-core:memory-dreaming-promotion","name":"Memory Dreaming Promotion","enabled":true,"createdAtMs":1799083722988,"schedule":{"kind":"cron","expr":"0 3 * * *"},"sessionTarget":"isolated","wakeMode":"now","payload":{"kind":"agentTurn","message":"__openclaw_memory_core_short_term_promotion_dream__","lightContext":true,"toolsAllow":["*"]},"delivery":{"mode":"none"},"scheduledToolPolicy":{"version":1,"mode":"trusted"},"state":{}}','sha256:l_RBmQNPKToKwS_VbmEaZkHf43ubf3B2OMUlijh0PlM',1,1799083722988,'{"nextRunAtMs":1799118000000}',1799083722988,'{"version":2,"enabled":true,"schedule":{"kind":"cron","expr":"0 3 * * *"},"hasTrigger":false}',0,1799083722988);
INSERT INTO cron_jobs VALUES ('/home/user/.openclaw/cron/jobs.json','31d2c4bf-6a18-434b-a55c-f14a4d78ae17','heartbeat:main',NULL,'heartbeat-main',NULL,1,'main','heartbeat','{"id":"31d2c4bf-6a18-434b-a55c-f14a4d78ae17","declarationKey":"heartbeat:main","displayName":"Heartbeat (main)","agentId":"main","name":"heartbeat-main","enabled":true,"createdAtMs":1799083725812,"schedule":{"kind":"every","everyMs":1800000,"anchorMs":1263069},"sessionTarget":"main","wakeMode":"next-heartbeat","payload":{"kind":"heartbeat"},"state":{}}','sha256:N0slI15QhfkpTAoIMQAwPg2cvoJQvTnxJNW-lCVwurc',1,1799083725812,'{"nextRunAtMs":1799085063069}',1799083725812,'{"version":2,"enabled":true,"schedule":{"kind":"every","everyMs":1800000,"anchorMs":1263069},"hasTrigger":false}',1,1799083725812);
INSERT INTO cron_jobs VALUES ('/home/user/.openclaw/cron/jobs.json','884a28e0-b137-4958-a3dc-2357910a4cf1','skill-collection-review:main',NULL,'skill-collection-review-main',NULL,1,'main','agentTurn','{"id":"884a28e0-b137-4958-a3dc-2357910a4cf1","declarationKey":"skill-collection-review:main","displayName":"Skill collection review (main)","agentId":"main","name":"skill-collection-review-main","enabled":true,"createdAtMs":1799083725887,"schedule":{"kind":"every","everyMs":604800000,"anchorMs":480063069},"sessionTarget":"isolated","wakeMode":"next-heartbeat","payload":{"kind":"agentTurn","message":"Review the skills.","toolsAllow":["ls","read","write","edit","apply_patch","exec","process"]},"delivery":{"mode":"none"},"scheduledToolPolicy":{"version":1,"mode":"trusted"},"state":{}}','sha256:LbkSGZUIhO-116T0RzlIW2ZqaFZPQp7XJin0bn5iMEs',1,1799083725887,'{"nextRunAtMs":1799155263069}',1799083725887,'{"version":2,"enabled":true,"schedule":{"kind":"every","everyMs":604800000,"anchorMs":480063069},"hasTrigger":false}',2,1799083725887);
INSERT INTO cron_jobs VALUES ('/home/user/.openclaw/cron/jobs.json','5ac3ad82-6939-4e3b-812f-1951ae66e96b',NULL,NULL,'briefing',NULL,1,NULL,'agentTurn','{"id":"5ac3ad82-6939-4e3b-812f-1951ae66e96b","name":"briefing","enabled":true,"createdAtMs":1799083822828,"schedule":{"kind":"cron","expr":"0 7 * * *","tz":"Europe/Lisbon"},"sessionTarget":"isolated","wakeMode":"now","payload":{"kind":"agentTurn","message":"Give me the news","toolsAllow":["*"]},"delivery":{"mode":"announce","channel":"telegram","to":"101"},"scheduledToolPolicy":{"version":1,"mode":"trusted"},"state":{}}','sha256:l8wKWpegyRLMgx63t5qGfKpG5vTInISveAd5h1P3phs',1,1799083840263,'{"nextRunAtMs":1799132400000,"forcePreservedNextRunAtMs":1799132400000,"lastRunAtMs":1799083833355,"lastRunStatus":"ok","lastStatus":"ok","lastDurationMs":6908,"lastDelivered":true,"lastDeliveryStatus":"delivered","lastFailureNotificationDeliveryStatus":"not-requested","consecutiveErrors":0,"consecutiveSkipped":0}',1799083840263,'{"version":2,"enabled":true,"schedule":{"kind":"cron","expr":"0 7 * * *","tz":"Europe/Lisbon"},"hasTrigger":false}',3,1799083840263);
INSERT INTO cron_jobs VALUES ('/home/user/.openclaw/cron/jobs.json','f16b9a0d-9af6-4e48-9523-3f06098d6808',NULL,NULL,'water',NULL,1,NULL,'systemEvent','{"id":"f16b9a0d-9af6-4e48-9523-3f06098d6808","name":"water","enabled":true,"createdAtMs":1799083825322,"schedule":{"kind":"every","everyMs":7200000,"anchorMs":1799083825322},"sessionTarget":"main","wakeMode":"now","payload":{"kind":"systemEvent","text":"Water the plants"},"state":{}}','sha256:Md61lcq2qMfj7lDMl5WTlloT5-80GxWu4U-K_Xr00-M',1,1799083825322,'{"nextRunAtMs":1799091025322}',1799083825322,'{"version":2,"enabled":true,"schedule":{"kind":"every","everyMs":7200000,"anchorMs":1799083825322},"hasTrigger":false}',4,1799083825322);
INSERT INTO cron_jobs VALUES ('/home/user/.openclaw/cron/jobs.json','ac0d7ca8-8b91-4225-98c4-49e9726af5ed',NULL,NULL,'dentist',NULL,1,NULL,'systemEvent','{"id":"ac0d7ca8-8b91-4225-98c4-49e9726af5ed","name":"dentist","enabled":true,"deleteAfterRun":true,"createdAtMs":1799083827269,"schedule":{"kind":"at","at":"2036-03-01T09:00:00.000Z"},"sessionTarget":"main","wakeMode":"now","payload":{"kind":"systemEvent","text":"Dentist today"},"state":{}}','sha256:YZoyvvrIfCssjQE8fkcEkghyTK7lbB-6rmW_JVKDb-A',1,1799083827269,'{"nextRunAtMs":2087974800000}',1799083827269,'{"version":2,"enabled":true,"schedule":{"kind":"at","at":"2036-03-01T09:00:00.000Z"},"hasTrigger":false}',5,1799083827269);
CREATE TABLE cron_job_scratch (store_key TEXT, job_id TEXT, content TEXT, revision INTEGER, source_sha256 TEXT, updated_at_ms INTEGER, PRIMARY KEY (store_key, job_id));
INSERT INTO cron_job_scratch VALUES ('/home/user/.openclaw/cron/jobs.json','31d2c4bf-6a18-434b-a55c-f14a4d78ae17','- Check the greenhouse temperature',1,NULL,1799083831722);
CREATE TABLE channel_pairing_requests (channel_key TEXT, account_id TEXT, request_id TEXT, code TEXT, created_at TEXT, last_seen_at TEXT, meta_json TEXT, PRIMARY KEY (channel_key, account_id, request_id));
INSERT INTO channel_pairing_requests VALUES ('telegram','default','998','FNXP2HFX','2027-01-04T17:30:00.094Z','2027-01-04T17:30:00.094Z','{"firstName":"User","accountId":"default"}');
CREATE TABLE channel_pairing_allow_entries (channel_key TEXT, account_id TEXT, entry TEXT, sort_order INTEGER, updated_at INTEGER, PRIMARY KEY (channel_key, account_id, entry));
INSERT INTO channel_pairing_allow_entries VALUES ('telegram','default','999',0,1799083820499);
CREATE TABLE device_pairing_paired (device_id TEXT, public_key TEXT, display_name TEXT, operator_label TEXT, platform TEXT, device_family TEXT, client_id TEXT, client_mode TEXT, browser_origin TEXT, role TEXT, roles_json TEXT, scopes_json TEXT, approved_scopes_json TEXT, remote_ip TEXT, tokens_json TEXT, approved_via TEXT, node_surface_json TEXT, pending_node_surface_json TEXT, created_at_ms INTEGER, approved_at_ms INTEGER, last_seen_at_ms INTEGER, last_seen_reason TEXT, PRIMARY KEY (device_id));
INSERT INTO device_pairing_paired VALUES ('9085cb03eaba5c9a7c019966a2dc8eb37ec1980d90190a8639df4bfa781852a0','qwBrNZKahLGajVVYLPOHiyOyO4oDB_CIblfblQrfK9Y','shed',NULL,'linux','Linux','node-host','node',NULL,'node','["node"]','[]','[]',NULL,'{"node":{"token":"zTb1TvQffBAsDeeS6LL44w1gxHu3oAHw_a6uEiH7-io","role":"node","scopes":[],"createdAtMs":1799084052097}}','silent','{"displayName":"shed","version":"2026.9.6","caps":["browser","file","local-inference","mcp","system"],"commands":["browser.proxy","browser.proxy.upload.v1","desktop.stream","fs.listDir","mcp.tools.call.v1","ollama.chat","ollama.models","system.execApprovals.get","system.execApprovals.set","system.run","system.run.prepare","system.which","terminal.upload"],"createdAtMs":1799084070038,"approvedAtMs":1799084070038,"sessionHost":false}',NULL,1799084052097,1799084052097,1799084052083,'connect');
CREATE TABLE exec_approvals_config (config_key TEXT, raw_json TEXT, socket_path TEXT, has_socket_token INTEGER, default_security TEXT, default_ask TEXT, default_ask_fallback TEXT, auto_allow_skills INTEGER, agent_count INTEGER, allowlist_count INTEGER, updated_at_ms INTEGER, PRIMARY KEY (config_key));
INSERT INTO exec_approvals_config VALUES ('current','{
  "version": 1,
  "socket": {
    "path": "/home/user/.openclaw/exec-approvals.sock",
    "token": "MmnODz8qI2MV442LTe6s1PwBztgGCFD0"
  },
  "defaults": {},
  "agents": {
    "main": {
      "allowlist": [
        {
          "pattern": "/usr/bin/uname",
          "id": "590a781d-330b-4779-b596-7cee9b7249ad",
          "lastUsedAt": 1799083849485
        }
      ]
    },
    "*": {
      "allowlist": [
        {
          "pattern": "/opt/tools/**/rg",
          "lastUsedAt": 1799083861281,
          "id": "ba629a33-7e9c-4c1b-a48a-99178042f6d3"
        }
      ]
    }
  }
}
','/home/user/.openclaw/exec-approvals.sock',1,NULL,NULL,NULL,NULL,2,2,1799083861344);
CREATE TABLE channel_ingress_events (queue_name TEXT, event_id TEXT, channel_id TEXT, account_id TEXT, status TEXT, lane_key TEXT, payload_json TEXT, metadata_json TEXT, received_at INTEGER, updated_at INTEGER, claim_token TEXT, claim_owner TEXT, claimed_at INTEGER, attempts INTEGER, last_attempt_at INTEGER, last_error TEXT, failed_reason TEXT, failed_at INTEGER, completed_at INTEGER, completed_metadata_json TEXT, PRIMARY KEY (queue_name, event_id));
INSERT INTO channel_ingress_events VALUES ('["telegram","default"]','0000000000001073','telegram','default','completed','telegram:101','null',NULL,1799084098842,1799084099320,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1799084099320,NULL);
INSERT INTO channel_ingress_events VALUES ('["telegram","default"]','0000000000001069','telegram','default','completed','telegram:101','null',NULL,1799084095224,1799084095676,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1799084095676,NULL);
CREATE TABLE plugin_state_entries (plugin_id TEXT, namespace TEXT, entry_key TEXT, value_json TEXT, created_at INTEGER, expires_at INTEGER, PRIMARY KEY (plugin_id, namespace, entry_key));
INSERT INTO plugin_state_entries VALUES ('telegram-message-dispatch-dedupe','telegram.message-dispatch-dedupe.8001c27439650c5c5a6b4ed94163b5dd','k.d185720179a2c0953b94a387861445dd','{"key":"[\"account\",\"default\",\"bot\",\"7000000001\",\"message\",\"101\",1072]","seenAt":1799084099309}',1799084099318,1799688899318);
INSERT INTO plugin_state_entries VALUES ('telegram-message-dispatch-dedupe','telegram.message-dispatch-dedupe.8001c27439650c5c5a6b4ed94163b5dd','k.72e82d2b595f654e50b126ad7bd133a5','{"key":"[\"account\",\"default\",\"bot\",\"7000000001\",\"message\",\"101\",1068]","seenAt":1799084095656}',1799084095674,1799688895674);
