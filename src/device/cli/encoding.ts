import { ArgumentError, ConfigError } from "../../data/errors.ts";

export interface Encoding {
  /** From bytes held one a character, as the terminal gives them. */
  decode(line: string): string;
  encode(text: string): Buffer;
}

const BEYOND_ASCII = /[^\x00-\x7f]/;
const known = new Map<string, Encoding>();

export function encodingNamed(name = "utf-8"): Encoding {
  const encoding = known.get(name) ?? create(name);
  known.set(name, encoding);
  return encoding;
}

function create(name: string): Encoding {
  const narrow = (unsendable: RegExp) => (text: string) => {
    if (unsendable.test(text))
      throw new ArgumentError(`the text has a character that cannot be sent as ${name}`);
    return Buffer.from(text, "latin1");
  };
  // TextDecoder would read these names as Windows-1252.
  if (/^(latin[-_]?1|iso[-_]?8859[-_]1|(us-)?ascii)$/i.test(name)) {
    return { decode: (line) => line, encode: narrow(/[^\x00-\xff]/) };
  }
  const decoder = decoderFor(name);
  return {
    decode(line) {
      if (!BEYOND_ASCII.test(line)) return line;
      try {
        return decoder.decode(Buffer.from(line, "latin1"));
      } catch {
        return line;
      }
    },
    encode: decoder.encoding === "utf-8" ? (text) => Buffer.from(text) : narrow(BEYOND_ASCII),
  };
}

function decoderFor(name: string): InstanceType<typeof TextDecoder> {
  try {
    const decoder = new TextDecoder(name, { fatal: true, ignoreBOM: true });
    if (!/^(utf-16|iso-2022)/.test(decoder.encoding)) return decoder;
  } catch {
    // Refused below, with the unusable ones.
  }
  throw new ConfigError(`the encoding ${name} is not supported; try utf-8 or latin-1`);
}
