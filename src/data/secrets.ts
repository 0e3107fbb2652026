/** Libraries quote a URL in their errors, with any password in it. */
export function maskSecrets(text: string): string {
  return text.includes("@") ? text.replace(/(:\/\/[^\s/:@]{0,256}:)[^\s/]{1,1024}@/g, "$1********@") : text;
}
