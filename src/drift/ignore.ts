import { CONFIG_FILE, type IgnoreRule } from '../model/config.ts';
import { createWarning, type Diagnostic } from '../model/diagnostic.ts';
import type { Finding, IgnoreRuleStatus } from '../model/drift-report.ts';
import { type Message, readMessageList, withMessages } from '../model/message.ts';
import { Unknown } from '../model/partial.ts';
import { getHighestSeverity } from '../model/verdict.ts';
import { DRIFT_MESSAGES } from './messages.ts';

export interface IgnoreRuleSet {
  /** The finding with the rules applied. */
  apply(finding: Finding): Finding;
  /** After every finding has been through `apply`: each rule, in the order of the file. */
  getRuleStatuses(assessed: boolean): IgnoreRuleStatus[];
  /** After every finding has been through `apply`: the rules that have expired, and those that matched nothing. */
  getRuleWarnings(assessed: boolean): Diagnostic[];
}

interface CompiledRule extends IgnoreRule {
  expired: boolean;
  matched: number;
  matchesFinding(finding: Finding): boolean;
  matchesField(field: string): boolean;
}

const SELECTORS = ['provider', 'scope', 'type', 'name'] as const;
const IGNORED_VERDICT = { verdict: 'ignored', reason: 'ignore_rule', severity: 'none', likely: null } as const;

export function createIgnoreRuleSet(ignoreRules: IgnoreRule[], now: Date): IgnoreRuleSet {
  const today = now.toISOString().slice(0, 10);
  const rules = ignoreRules.map((rule) => compileRule(rule, today));

  function applyRules(finding: Finding): Finding {
    if (rules.length === 0 || !canBeIgnored(finding)) return finding;
    const matchingRules = rules.filter((rule) => rule.matchesFinding(finding));
    if (matchingRules.length === 0) return finding;
    const result = ignoreFinding(
      finding,
      matchingRules.filter(({ expired }) => !expired),
    );
    const expiredRule = matchingRules.find((rule) => rule.expired && wouldIgnoreFinding(rule, result));
    if (!expiredRule) return result;
    const { line, expires = '' } = expiredRule;
    const note = DRIFT_MESSAGES.ruleExpired({ file: CONFIG_FILE, line, expires });
    return { ...result, ...withMessages({ notes: [...readMessageList(result, 'notes'), note] }) };
  }

  function getRuleStatuses(assessed: boolean): IgnoreRuleStatus[] {
    return rules.map(({ line, reason, expires = null, expired, matched }) => {
      const unmatchedStatus = assessed ? 'unused' : 'untested';
      return { line, reason, expires, status: expired ? 'expired' : matched > 0 ? 'used' : unmatchedStatus, matched };
    });
  }

  function getRuleWarnings(assessed: boolean): Diagnostic[] {
    return getRuleStatuses(assessed).flatMap(({ line, status, expires }) => {
      const location = { file: CONFIG_FILE, line };
      if (status === 'expired')
        return [createWarning(`This ignore rule expired on ${expires} and no longer applies.`, location)];
      return status === 'unused'
        ? [createWarning('This ignore rule is unused: it matches nothing in this run.', location)]
        : [];
    });
  }

  return { apply: applyRules, getRuleStatuses, getRuleWarnings };
}

/** A `platform_owned` finding needs no rule unless it has a severity, as a default firewall rule that opens SSH does. */
function canBeIgnored({ verdict, severity }: Finding): boolean {
  return verdict === 'platform_owned' ? severity !== 'none' : verdict !== 'out_of_scope';
}

function wouldIgnoreFinding(rule: CompiledRule, { severity, differences }: Finding): boolean {
  return severity !== 'none' && (rule.field === undefined || differences.some(({ field }) => rule.matchesField(field)));
}

function ignoreFinding(finding: Finding, rules: CompiledRule[]): Finding {
  const resourceRules = rules.filter(({ field }) => field === undefined);
  const fieldRules = rules.filter((rule) => finding.differences.some(({ field }) => rule.matchesField(field)));
  for (const rule of [...resourceRules, ...fieldRules]) rule.matched += 1;
  const [resourceRule] = resourceRules;
  if (resourceRule) {
    const citation = DRIFT_MESSAGES.resourceIgnored({ rule: describeRule(resourceRule), reason: resourceRule.reason });
    return { ...prependNotes(finding, [citation]), ...IGNORED_VERDICT };
  }
  if (fieldRules.length === 0) return finding;

  const citations: Message[] = [];
  const differences = finding.differences.filter(({ field }) => {
    const rule = fieldRules.find(({ matchesField }) => matchesField(field));
    if (rule) citations.push(DRIFT_MESSAGES.fieldIgnored({ field, rule: describeRule(rule), reason: rule.reason }));
    return !rule;
  });
  const annotatedFinding = prependNotes(finding, citations);
  const severities = differences.map(({ severity }) => severity);
  // Double ownership is a finding of its own, whatever the fields say.
  if (finding.reason === 'owned_twice')
    return { ...annotatedFinding, differences, severity: getHighestSeverity(['medium', ...severities]) };
  if (finding.verdict !== 'changed') return { ...annotatedFinding, differences };
  if (differences.length === 0) return { ...annotatedFinding, ...IGNORED_VERDICT };
  return { ...annotatedFinding, differences, severity: getHighestSeverity(severities) };
}

function compileRule(rule: IgnoreRule, today: string): CompiledRule {
  const selectorMatchers = SELECTORS.flatMap((key) =>
    rule[key] === undefined ? [] : [{ key, test: createWildcardMatcher(rule[key]) }],
  );
  const fields =
    rule.field === undefined ? [] : [createWildcardMatcher(rule.field), createWildcardMatcher(`${rule.field}.*`)];
  return {
    ...rule,
    expired: rule.expires !== undefined && rule.expires < today,
    matched: 0,
    matchesFinding: (finding) => selectorMatchers.every(({ key, test }) => test(finding[key] ?? '')),
    matchesField: (field) => fields.some((test) => test(field)),
  };
}

/** `*` is the only wildcard, and it crosses `/` and `.`, because names such as `roles/viewer user:a@b` hold both. */
function createWildcardMatcher(pattern: string): (value: string) => boolean {
  if (!pattern.includes('*')) return (value) => value === pattern;
  const fragments = new Unknown(pattern.split('*'));
  return (value) => fragments.couldEqual(value);
}

function prependNotes(finding: Finding, notes: Message[]): Finding {
  return { ...finding, ...withMessages({ notes: [...notes, ...readMessageList(finding, 'notes')] }) };
}

function describeRule({ line, expires }: IgnoreRule): Message {
  const location = { file: CONFIG_FILE, line };
  return expires ? DRIFT_MESSAGES.expiringRule({ ...location, expires }) : DRIFT_MESSAGES.rule(location);
}
