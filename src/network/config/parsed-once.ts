/**
 * Keeps the trees of the last two texts, which nobody changes. A change's read-back is the next one's baseline, and
 * most loads change nothing. It belongs to one applier, and so to one device and job.
 */
export function parsedOnce<T>(parse: (text: string, earlier?: T) => T): (text: string) => T {
  let kept: { text: string; tree: T }[] = [];
  return (text) => {
    const found = kept.find((each) => each.text === text) ?? { text, tree: parse(text, kept[0]?.tree) };
    if (found !== kept[0]) kept = [found, ...kept.slice(0, 1)];
    return found.tree;
  };
}
