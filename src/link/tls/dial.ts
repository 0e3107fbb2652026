import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "node:tls";
import type { TLSSocket } from "node:tls";
import { WebSocket } from "ws";
import { CommandError } from "../../base/errors.ts";
import type { Handler, Peer } from "../../protocol/rpc/peer.ts";
import { ifPresent, writeAtomically } from "../../base/files.ts";
import { within } from "../../base/time.ts";
import { fingerprint, publicPem, UntrustedMasterError } from "../keys.ts";
import type { MasterAddress } from "../../protocol/link.ts";
import type { Identity } from "./identity.ts";
import { CUT_OFF_STATUS, peerOn, PROTOCOL, SOCKET_OPTIONS } from "./protocol.ts";

const HANDSHAKE_SECONDS = 20;

export interface MasterTrust {
  /** Holds each id's key, and the pinned key of the master. */
  pkiFolder: string;
  masterFinger?: string;
}

/** Opens the link. Nothing but the TLS handshake is sent before the master's key has been checked. */
export async function dial(
  address: MasterAddress & MasterTrust,
  identity: Identity,
  handler: Handler,
  { beatSeconds, seconds = HANDSHAKE_SECONDS }: { beatSeconds?: number; seconds?: number } = {},
): Promise<{ peer: Peer; socket: TLSSocket }> {
  const { host, port } = address;
  // There is no authority to verify against: `checkMaster` compares the key itself.
  const socket = connect({
    host,
    port,
    key: identity.key,
    cert: identity.cert,
    // Else Node loads its list of authorities, which takes time and memory.
    ca: [],
    minVersion: "TLSv1.3",
    rejectUnauthorized: false,
  });
  socket.setNoDelay(true);
  const failure = new Promise<never>((_, reject) => {
    socket.on("error", reject).on("close", () => reject(new CommandError("it closed the connection")));
  });
  const open = async (): Promise<Peer> => {
    await new Promise((resolve) => socket.once("secureConnect", resolve));
    await checkMaster(socket, address);
    const webSocket = new WebSocket("ws://master/", PROTOCOL, {
      ...SOCKET_OPTIONS,
      createConnection: () => socket,
      // A mask guards caches on the way, which see nothing inside TLS. Zeros spare both ends a pass over each byte.
      generateMask: (mask) => mask.fill(0),
    });
    return new Promise((resolve, reject) => {
      webSocket
        .on("error", reject)
        .once("open", () => resolve(peerOn(webSocket, socket, handler, beatSeconds)));
      webSocket.once("unexpected-response", (_, { statusCode, statusMessage }) => {
        const why = `it answered ${statusCode} ${statusMessage}`;
        reject(new CommandError(statusCode === CUT_OFF_STATUS ? "it is cut off from its cluster" : why));
      });
    });
  };
  try {
    return { peer: await within(seconds, "the handshake", Promise.race([open(), failure])), socket };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function checkMaster(socket: TLSSocket, { pkiFolder, masterFinger }: MasterTrust): Promise<void> {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate) throw new UntrustedMasterError("it showed no key");
  const offered = publicPem(certificate.publicKey);
  const finger = fingerprint(offered);
  const pinFile = join(pkiFolder, ".minion_master.pub");
  const pinned = await ifPresent(readFile(pinFile, "utf8"));
  if (masterFinger && masterFinger.toLowerCase() !== finger) {
    throw new UntrustedMasterError(
      `its key has the fingerprint ${finger}, which is not the master_finger in the config`,
    );
  }
  if (pinned === offered) return;
  if (pinned !== undefined && !masterFinger) {
    throw new UntrustedMasterError(
      `its key (${finger}) is not the one pinned at first contact; if the master was replaced, set master_finger or remove ${pinFile}`,
    );
  }
  await writeAtomically(pinFile, offered);
}
