/** Which of the user's minions a target means. Each list is sorted. */
export interface MatchedMinions {
  matched: string[];
  /** Those whose grains or pillar, which would decide it, are not known yet. */
  undecided: string[];
  /** The ids that the target lists and that have no accepted key, or are not the user's. */
  unknown: string[];
  /** Those of `matched` on which the user may not run the function. */
  forbidden: string[];
}
