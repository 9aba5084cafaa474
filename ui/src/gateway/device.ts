// WebCrypto is missing on a plain http address, which is how a phone reaches a gateway at home.
import { getPublicKey, hashes, sign, utils } from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { recall, remember } from "../base/storage.ts";
import type { Events, Params } from "./protocol.ts";

hashes.sha512 = sha512;

function base64url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function secretKey(): Uint8Array {
  const key = recall("deviceKey") ?? bytesToHex(utils.randomSecretKey());
  remember("deviceKey", key);
  return hexToBytes(key);
}

function browserName(): string {
  const browser = ["Edg", "Firefox", "Chrome", "Safari"].find((name) => navigator.userAgent.includes(name)) ?? "Browser";
  const system = /Android|iPhone|iPad|Mac|Windows|Linux(?!.*Android)/.exec(navigator.userAgent)?.[0];
  return [browser.replace("Edg", "Edge"), system].filter(Boolean).join(", ");
}

export function deviceId(): string {
  return bytesToHex(sha256(getPublicKey(secretKey())));
}

/** The request that logs this browser in, signed with its own key. */
export function login(challenge: Events["connect.challenge"], auth: NonNullable<Params["connect"]["auth"]>): Params["connect"] {
  const key = secretKey();
  const id = deviceId();
  const client = { id: "openclaw-control-ui", mode: "webchat", version: "1", platform: "web", displayName: browserName() } as const;
  const scope = "operator.admin";
  const token = auth.token ?? auth.deviceToken ?? auth.bootstrapToken ?? "";
  const signed = ["v3", id, client.id, client.mode, "operator", scope, challenge.ts, token, challenge.nonce, client.platform, ""].join("|");
  const signature = base64url(sign(new TextEncoder().encode(signed), key));
  const device = { id, publicKey: base64url(getPublicKey(key)), signature, signedAt: challenge.ts, nonce: challenge.nonce };
  return { minProtocol: 4, maxProtocol: 4, client, role: "operator", scopes: [scope], caps: ["tool-events"], auth, device };
}
