import type { Results } from "../gateway/protocol.ts";

export type Account = Results["channels.status"]["channelAccounts"][string][number] & { channel: string };

export function accountsOf(status: Results["channels.status"] | undefined): Account[] {
  return status?.channelOrder.flatMap((channel) => status.channelAccounts[channel]?.map((account) => ({ ...account, channel })) ?? []) ?? [];
}
