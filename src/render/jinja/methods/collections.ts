// Python's methods of lists, tuples, dicts and sets.
import { andThen, mapInOrder } from "../../../base/async/awaitable.ts";
import { table } from "../builtin.ts";
import type { Implementation } from "../builtin.ts";
import { TemplateError } from "../errors.ts";
import { checkCount } from "../limits.ts";
import { equals, isSubset, ItemSet, sortBy } from "../values/compare.ts";
import { asDict, asInteger, itemsOf, truthy } from "../values/convert.ts";
import { Dict, DictView, NO_KEYWORDS, TemplateObject, Tuple, ValueSet, wrongType } from "../values/types.ts";
import type { Val } from "../values/types.ts";

export function extendList(list: Val[], items: readonly Val[]): void {
  checkCount(list.length + items.length);
  for (const item of items === list ? [...items] : items) list.push(item);
}

function indexOf(sequence: Val, wanted: Val, start: Val = 0, stop?: Val): number {
  const items = itemsOf(sequence);
  const from = items.length - items.slice(asInteger(start)).length;
  const searched = items.slice(from, stop === undefined ? undefined : asInteger(stop));
  const at = searched.findIndex((item) => equals(item, wanted));
  if (at < 0) throw new TemplateError("the value is not in the list");
  return from + at;
}

const SEARCHES = {
  "index(value, start?, stop?)": indexOf,
  "count(value)": (sequence: Val, wanted: Val) =>
    itemsOf(sequence).filter((item) => equals(item, wanted)).length,
};

export const TUPLE_METHODS = table<Tuple>("method", SEARCHES);

export const LIST_METHODS = table<Val[]>("method", {
  ...SEARCHES,
  copy: (list) => [...list],
  "append(~item)": (list, item) => extendList(list, [item]),
  "extend(items)": (list, items) => extendList(list, itemsOf(items)),
  "insert(index, ~item)": (list, index, item) => {
    checkCount(list.length + 1);
    list.splice(asInteger(index), 0, item);
  },
  "pop(index?)": (list, index = -1) => {
    if (list.at(asInteger(index)) === undefined)
      throw new TemplateError("the list has no item at that index");
    return list.splice(asInteger(index), 1)[0] ?? null;
  },
  "remove(value)": (list, value) => void list.splice(indexOf(list, value), 1),
  reverse: (list) => void list.reverse(),
  clear: (list) => void list.splice(0),
  "sort(key?, reverse?)": (list, key = null, reverse = false) => {
    if (key !== null && !(key instanceof TemplateObject && key.invoke))
      throw wrongType("a function as the key", key);
    const keys = mapInOrder([...list], (item) => (key?.invoke ? key.invoke([item], NO_KEYWORDS) : item));
    return andThen(keys, (known) => {
      sortBy(list, (_, at) => known[at] ?? null, truthy(reverse)).forEach((item, at) => (list[at] = item));
      return null;
    });
  },
});

/** Python's `dict.update(*sources, **named)`. */
export function updateDict(dict: Dict, sources: Val, named: Val = new Dict()): Dict {
  if (itemsOf(sources).length > 1) throw new TemplateError("too many arguments: it takes 1 at most");
  for (const source of [...itemsOf(sources), asDict(named)]) {
    const pairs = source instanceof Dict ? source.pairs() : itemsOf(source).map(itemsOf);
    for (const [key, value, extra] of pairs) {
      if (key === undefined || value === undefined || extra !== undefined) {
        throw new TemplateError("expected a dict, or a list of pairs");
      }
      dict.set(key, value);
    }
  }
  return dict;
}

export const DICT_METHODS = table<Dict>("method", {
  "get(key, ~default?)": (dict, key, fallback = null) => {
    const found = dict.get(key);
    return found === undefined ? fallback : found;
  },
  keys: (dict) => new DictView(dict, "dict_keys"),
  values: (dict) => new DictView(dict, "dict_values"),
  items: (dict) => new DictView(dict, "dict_items"),
  copy: (dict) => Dict.of(dict.pairs()),
  "fromkeys(keys, value?)": (_, keys, value = null) => Dict.of(itemsOf(keys).map((key) => [key, value])),
  "update(*other, **~named)": (dict, sources, named) => void updateDict(dict, sources, named),
  "setdefault(key, ~default?)": (dict, key, fallback = null) => {
    if (!dict.has(key)) dict.set(key, fallback);
    return dict.get(key) ?? null;
  },
  "pop(key, ~default?)": (dict, key, fallback?: Val) => {
    const found = dict.has(key) ? dict.get(key) : fallback;
    if (found === undefined) throw new TemplateError("the dict has no such key");
    dict.delete(key);
    return found;
  },
  popitem: (dict) => {
    const last = dict.pairs().at(-1);
    if (!last) throw new TemplateError("the dict is empty");
    dict.delete(last[0]);
    return new Tuple(last);
  },
  clear: (dict) => dict.clear(),
});

export type SetOperation = (first: readonly Val[], second: readonly Val[]) => Val[];

export const union: SetOperation = (first, second) => distinct(first.concat(second));
export const intersection: SetOperation = (first, second) => keep(first, second, true);
export const difference: SetOperation = (first, second) => keep(first, second, false);
export const symmetricDifference: SetOperation = (first, second) =>
  difference(first, second).concat(difference(second, first));

export function distinct(items: readonly Val[], key = (item: Val): Val => item): Val[] {
  const seen = new ItemSet();
  return items.filter((item) => seen.add(key(item)));
}

function keep(items: readonly Val[], others: readonly Val[], shared: boolean): Val[] {
  const known = new ItemSet(others);
  return distinct(items.filter((item) => known.has(item) === shared));
}

function combined(operation: SetOperation): (set: ValueSet, others: Val) => ValueSet {
  return (set, others) => new ValueSet(itemsOf(others).map(itemsOf).reduce(operation, itemsOf(set)));
}

function inPlace(operation: SetOperation): Implementation<ValueSet> {
  return (set, others) => {
    const result = combined(operation)(set, others);
    set.members.clear();
    for (const item of itemsOf(result)) set.members.set(item, null);
  };
}

function remove(set: ValueSet, item?: Val): Val {
  if (item === undefined || !set.members.delete(item)) throw new TemplateError("the set has no such item");
  return item;
}

export const SET_METHODS = table<ValueSet>("method", {
  "union(*others)": combined(union),
  "intersection(*others)": combined(intersection),
  "difference(*others)": combined(difference),
  "symmetric_difference(*others)": combined(symmetricDifference),
  "update(*others)": inPlace(union),
  "intersection_update(*others)": inPlace(intersection),
  "difference_update(*others)": inPlace(difference),
  "symmetric_difference_update(*others)": inPlace(symmetricDifference),
  "issubset(other)": isSubset,
  "issuperset(other)": (set, other) => isSubset(other, set),
  "isdisjoint(other)": (set, other) => intersection(itemsOf(set), itemsOf(other)).length === 0,
  copy: (set) => new ValueSet(itemsOf(set)),
  pop: (set) => remove(set, itemsOf(set)[0]),
  "add(item)": (set, item) => set.members.set(item, null),
  "remove(item)": (set, item) => void remove(set, item),
  "discard(item)": (set, item) => void set.members.delete(item),
  clear: (set) => set.members.clear(),
});
