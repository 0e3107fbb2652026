const NUMBER = new Intl.NumberFormat("en");

export const numeral = (count: number): string => NUMBER.format(count);

/** "1 device", "1,200 devices". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${numeral(count)} ${count === 1 ? noun : plural}`;
}

/** `last_refresh` as "Last refresh". */
export function labelOf(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
