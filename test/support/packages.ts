// npm packages made in memory, and a registry on loopback that serves them.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";

export function tarball(manifest, files = {}) {
  const blocks = Object.entries({ ...files, "package.json": JSON.stringify(manifest) }).flatMap(
    ([name, text]) => {
      const [header, body] = [Buffer.alloc(512), Buffer.from(text)];
      header.write(`package/${name}`);
      header.write("0000644", 100);
      header.write(body.length.toString(8).padStart(11, "0"), 124);
      header.write("        0", 148);
      header.write("ustar\u000000", 257);
      header.write(
        `${header
          .reduce((sum, byte) => sum + byte)
          .toString(8)
          .padStart(6, "0")}\0`,
        148,
      );
      return [header, body, Buffer.alloc(-body.length & 511)];
    },
  );
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** `url` has the user and password that it asks for. The version published last has the tag `latest`. */
export async function startRegistry(login) {
  const bodies = new Map();
  const versions = {};
  const requests = [];
  const server = createServer(({ url, headers }, reply) => {
    requests.push(url);
    const body = bodies.get(decodeURIComponent(url));
    if (headers.authorization !== `Basic ${btoa(login)}`) reply.writeHead(401).end("{}");
    else reply.writeHead(body ? 200 : 404).end(body ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://${login}@${host}`,
    requests,
    close: () => server.close().closeAllConnections(),
    publish(manifest, files) {
      const { name, version } = manifest;
      const [path, bytes] = [`/${name}/-/${version}.tgz`, tarball(manifest, files)];
      const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
      (versions[name] ??= {})[version] = {
        ...manifest,
        dist: { tarball: `http://${host}${path}`, integrity },
      };
      bodies.set(path, bytes);
      bodies.set(
        `/${name}`,
        JSON.stringify({ name, "dist-tags": { latest: version }, versions: versions[name] }),
      );
    },
  };
}
