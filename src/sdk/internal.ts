// What built-in modules import, as "brine/internal". Users get only the names that index.ts picks.
export * from "../runtime/dunders.ts";
export * from "../runtime/signature.ts";
export { fn, kw } from "../runtime/fn.ts";
export type { Declared } from "../runtime/fn.ts";
export type { ParameterSpec, ParameterValues } from "../base/schema/parameters.ts";
export * from "../runtime/device.ts";
export { addressOf } from "../runtime/endpoint.ts";
export * from "../runtime/current-device.ts";
export * from "../runtime/current-job.ts";
export * from "../runtime/current-minion.ts";
export { checkLocalPath, checkOwnWords, checkRight, requireUnlimited } from "../runtime/rights.ts";
export * from "../runtime/files/api.ts";
export {
  checkMayWrite,
  currentTransaction,
  inTransaction,
  withTransactionsOnly,
} from "../runtime/transaction.ts";
export type { ReconcilerControl, ReconciledEntry, EditOptions } from "../runtime/reconciler-control.ts";
export { beaconConfig, beaconSettings, COMMON_KEYS } from "../settings/beacons.ts";
export { jobSignal } from "../runtime/termination.ts";
export * from "../runtime/records.ts";
export {
  changeHost,
  loadChanges,
  loadHistory,
  withChangeEngine,
  withDeviceFor,
} from "../runtime/config-changes.ts";
export { loadPlans } from "../runtime/plans/api.ts";
export { loadUpgrade } from "../runtime/upgrade/api.ts";
export { checkedGlobs, guardsIn } from "../protocol/guard-arguments.ts";
export { nextTime } from "../base/time-spec.ts";
export type { ExecutorJob } from "../runtime/executors.ts";
export type { CodeKind } from "../runtime/kinds.ts";
export type { GrainEdit, MinionControl, SyncReport } from "../runtime/control.ts";
export type { Transaction } from "../runtime/runtime.ts";

export * from "../base/errors.ts";
export * from "../base/values/value.ts";
export { toValue } from "../base/values/convert.ts";
export { globMatch } from "../base/glob.ts";
export { lookup } from "../base/values/lookup.ts";
export { loadJson } from "../base/values/json.ts";
export { merge } from "../base/values/merge.ts";
export { str } from "../base/values/repr.ts";
export { didYouMean } from "../base/suggest.ts";
export { unifiedDiff } from "../base/diff.ts";
export { charsetOf, decodeText } from "../base/text.ts";
export { checkMinionId } from "../protocol/minion-id.ts";
export { packageVersion as version } from "../base/package.ts";

export { parseSaltUrl, piecesOf, readWhole } from "../protocol/file-source.ts";
export * from "../runtime/render/api.ts";
export type { TemplateSource } from "../render/sls.ts";

export { checkSaltTree } from "../migrate/api.ts";
export * from "../state/api.ts";
export * from "../state/file-arguments.ts";
export type { StateRequest } from "../state/model.ts";
export * from "../state/result.ts";
export * from "../network/api.ts";
export { pushGuard } from "../network/push-guard.ts";
export { groupBy, numberRepeats } from "../base/maps.ts";
export { sameInterface } from "../base/addresses/interface-name.ts";
export { asIp, IpAddress } from "../base/addresses/ip.ts";
export { addSecret, learnSecrets, MASK, maskSecrets } from "../base/secrets/masker.ts";
export { reportsFailure } from "../base/failure.ts";
export * from "../base/schema/index.ts";
export { sha256, writeAtomically } from "../base/files.ts";
export { signaturesHere } from "../runtime/signatures.ts";
