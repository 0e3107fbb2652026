// Why a file is not YAML. None quotes the file, which may hold a secret.
const QUOTE_IT = "if it is text, put it in quotes";

export const REASONS = {
  afterValue:
    "more text follows a closing quote or bracket; check the indentation, or put the whole value in quotes",
  aliasName: `a value starts with * and no name follows; ${QUOTE_IT}`,
  anchorName: `a value starts with & and is no anchor name; ${QUOTE_IT}`,
  blockHeader: `a value starts with | or > and is no block; ${QUOTE_IT}`,
  collectionKey:
    "a key is a list or a mapping; look for {{ }} that no template rendered, or put it in quotes",
  comma: "a comma or bracket is missing or extra inside [...] or {...}",
  directive: `a line starts with % and is no YAML directive; ${QUOTE_IT}`,
  escape: "a backslash in double quotes starts no known escape; double it, or use single quotes",
  longKey: "a key is longer than 1024 characters; shorten it",
  misaligned: "the indentation is wrong, or a colon or dash is missing; line this up with its neighbours",
  multilineKey: "a key runs over several lines; look for a missing colon or wrong indentation",
  nestedColon: `a colon and a space stand where no key can; check the indentation, and quote a value that holds ": "`,
  nestedMark: `a value starts with - or ? on its key's line; start a new line, or ${QUOTE_IT}`,
  openBracket: `a [ or { is never closed; close it, or ${QUOTE_IT}`,
  openQuote: "a quote is never closed; add the closing one",
  properties: `a value has two anchors or two tags, or an alias has one; ${QUOTE_IT}`,
  reserved: `a value starts with a character that YAML reserves, such as % or @; ${QUOTE_IT}`,
  runawayQuote:
    "a quote opens here, and more text follows its closing quote on a later line; is one missing?",
  secondDocument: "a second document starts here; remove the --- or split the file",
  tab: "a tab is used for indentation; use spaces",
  tag: `a value starts with ! and is no tag that fits it; ${QUOTE_IT}`,
  touchingColon: `a colon touches a comma or bracket; add a space after it, or ${QUOTE_IT}`,
};
