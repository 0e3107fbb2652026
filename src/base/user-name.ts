/** One spelling for all the names that a directory takes as equal: by case, by spaces, or by Unicode's forms. */
export function foldName(name: string): string {
  return name
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim();
}

/** One person may come by the API, by their own account, and by sudo. */
export function isSameUser(one: string, other: string): boolean {
  const [mine, theirs] = [one, other].map((name) => foldName(name).replace(/^sudo_/, ""));
  return mine === theirs;
}
