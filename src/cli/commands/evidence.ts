import { type Command, Option } from 'commander';
import { BUCKETS } from '../../model/evidence.ts';
import { DIALECTS } from '../../model/evidence-schema.ts';
import { collectFlagValues, JSON_FLAG } from '../flags.ts';
import type { Terminal } from '../terminal.ts';

const FROM_FLAG = [
  '--from <PATH>',
  'read this file or directory in place of the search; repeats',
  collectFlagValues,
] as const;
const CONSENT_FLAG = ['--consent [probe]', 'agree in advance to that one GET'] as const;

const HELP_EPILOG = `
Commands run in the current repository and read it afresh. Once \`init\` has opened a report, they add to it.

Exit: 0 done; 1 not found, a violation, or failed; 2 bad usage or no consent; 3 a merge, rebase or cherry-pick is under way.`;

const importReportCommands = () => import('../evidence/report.ts');
const importLookupCommands = () => import('../evidence/lookups.ts');
const importCardCommands = () => import('../evidence/cards.ts');

export function defineEvidence(program: Command, terminal: Terminal): void {
  const evidence = program
    .command('evidence')
    .description('confirm that a table, field, endpoint or package exists, and where')
    .addHelpText('after', HELP_EPILOG);
  defineReport(evidence, terminal);
  defineLookups(evidence, terminal);
  defineCards(evidence.command('card').description('write, lint and share cards about outside sources'), terminal);
  defineIntake(evidence, terminal);
}

function addSubcommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option(...JSON_FLAG);
}

function addThresholdFlags(command: Command): Command {
  return command
    .option('--use <MEMBER>', 'a method or field that is going to be used; repeats', collectFlagValues)
    .option('--hallucinated', 'something was made up about this source before')
    .option('--insufficient-docs', 'its own types and README fall short');
}

function defineReport(evidence: Command, terminal: Terminal): void {
  addSubcommand(evidence, 'git-state', 'say whether a merge, rebase or cherry-pick is under way').action(
    async (flags) => (await importReportCommands()).runGitState(terminal, flags),
  );
  addSubcommand(evidence, 'init', 'open the evidence report for a task, in place of the last')
    .option('--task <TEXT>', 'what the evidence is for')
    .action(async (flags) => (await importReportCommands()).runInit(terminal, flags));
  addSubcommand(evidence, 'add', 'add one item to the report')
    .addOption(new Option('--bucket <BUCKET>', 'where it goes').choices(BUCKETS).makeOptionMandatory())
    .requiredOption('--claim <TEXT>', 'the fact, or what is missing')
    .option('--source <FILE:LINE>', 'where it was read')
    .option('--observed-at <TIME>', 'when, as ISO (default: now)')
    .option('--version <VERSION>', "the source's version")
    .addOption(new Option('--origin <ORIGIN>', 'global, for a line of a shared card').choices(['local', 'global']))
    .option('--searched <TEXT>', 'for a gap, what was searched')
    .option('--not-searched <TEXT>', 'for a gap, what was not')
    .action(async (flags) => (await importReportCommands()).runAdd(terminal, flags));
  addSubcommand(
    evidence,
    'check',
    'list facts voided by a changed file or HEAD, and assumptions never confirmed',
  ).action(async (flags) => (await importReportCommands()).runCheck(terminal, flags));
}

function defineLookups(evidence: Command, terminal: Terminal): void {
  addSubcommand(evidence, 'schema [TABLE...]', 'tables, columns, keys and relations, from migrations and models')
    .option(...FROM_FLAG)
    .option('--live <DUMP>', 'compare with a schema-only dump of the real database')
    .addOption(
      new Option('--dialect <DIALECT>', 'for SQL that does not show its own').choices([...DIALECTS, 'mariadb']),
    )
    .addOption(
      new Option('--fail-on <WHAT>', 'exit 1 on drift, or on drift and any gap').choices(['drift', 'incomplete']),
    )
    .action(async (tables, flags) => (await importLookupCommands()).runSchema(terminal, tables, flags));
  addSubcommand(evidence, 'api [TEXT...]', 'operations and shapes, from OpenAPI, Swagger and GraphQL')
    .option(...FROM_FLAG)
    .addOption(
      new Option('--probe <URL>', "make one GET, with no credential, and keep the response's shape").conflicts('from'),
    )
    .option(...CONSENT_FLAG)
    .option('--dry-run', 'print what the probe would send, and send nothing')
    .action(async (words, flags) => (await importLookupCommands()).runApi(terminal, words, flags));
  addSubcommand(evidence, 'model <NAME>', 'the fields of a class, DTO or entity')
    .option(...FROM_FLAG)
    .action(async (name, flags) => (await importLookupCommands()).runModel(terminal, name, flags));
  addThresholdFlags(
    addSubcommand(evidence, 'package <NAME>', "the installed version's surface, and the code's use of it"),
  ).action(async (name, flags) => (await importLookupCommands()).runPackage(terminal, name, flags));
  addSubcommand(
    evidence,
    'find <NAME...>',
    'verify users.email, "GET /users/{id}" or the like, or say what was searched',
  )
    .option(...FROM_FLAG)
    .option('--card', 'write a negative card if an exhausted search finds nothing')
    .action(async (words: string[], flags) => (await importLookupCommands()).runFind(terminal, words.join(' '), flags));
}

function defineCards(card: Command, terminal: Terminal): void {
  addThresholdFlags(
    addSubcommand(card, 'write <SOURCE>', 'write the card for a package, a remote API or an outside database'),
  )
    .option('--url <URL>', 'its documentation, pinned to the version')
    .option('--ref <REF>', 'the tag or SHA; never a branch')
    .option('--version <VERSION>', 'the version of a source that is not installed (default: --ref)')
    .option('--fact <TEXT>', 'structure that was seen there; repeats', collectFlagValues)
    .option('--force', 'write it again, keeping its negative facts')
    .action(async (source, flags) => (await importCardCommands()).runWriteCard(terminal, source, flags));
  addSubcommand(card, 'lint', "check the repository's cards; exit 0 clean, 1 violations, 3 error")
    .option('--strict', 'also check that each cited file exists')
    .option('--check-url <URL>', 'also make one GET of this link of a card')
    .option(...CONSENT_FLAG)
    .action(async (flags) => (await importCardCommands()).runLint(terminal, flags));
  addSubcommand(card, 'status', 'say which cards are fresh, and which stale').action(async (flags) =>
    (await importCardCommands()).runStatus(terminal, flags),
  );
  addSubcommand(card, 'leads <NAME>', "what this repository's cards and the shared ones say, as leads only").action(
    async (name, flags) => (await importCardCommands()).runLeads(terminal, name, flags),
  );
  addSubcommand(card, 'seen <SOURCE>', 'record in your shared store that this repository uses a card').action(
    async (source, flags) => (await importCardCommands()).runSeen(terminal, source, flags),
  );
  addSubcommand(card, 'promote <SOURCE>', 'copy a card to your shared store')
    .option('--manual', 'share it although its source is private or unrecognised')
    .action(async (source, flags) => (await importCardCommands()).runPromote(terminal, source, flags));
}

function defineIntake(evidence: Command, terminal: Terminal): void {
  const types = ['api_shape_learned', 'convention_detected', 'mistake_made', 'context_stale'];
  addSubcommand(evidence, 'event', 'append something learnt to the intake, which git ignores')
    .addOption(new Option('--type <TYPE>', 'the kind of event').choices(types).makeOptionMandatory())
    .optionsGroup('api_shape_learned:')
    .option('--endpoint <PATH>', 'the path or the operation')
    .option('--method <VERB>', 'its method')
    .option('--request-schema <JSON>', "the request's shape (default: none)")
    .option('--response-schema <JSON>', "the response's shape")
    .optionsGroup('convention_detected:')
    .option('--pattern <TEXT>', 'the convention')
    .option('--evidence <FILE:LINE>', 'where it shows; give two or more (context_stale takes one)', collectFlagValues)
    .option('--sample-size <N>', 'how many places were looked at (default: those given)')
    .option('--scope <SCOPE>', 'project or global (default: project)')
    .optionsGroup('mistake_made:')
    .option('--error-category <TEXT>', 'the kind of mistake')
    .option('--context-source <TEXT>', 'what led to it')
    .option('--correction <TEXT>', 'what is right')
    .option('--recurrence-key <KEY>', 'the same for each time that it is made')
    .optionsGroup('context_stale:')
    .option('--page-path <PATH>', 'the page that is out of date')
    .option('--field <NAME>', 'the part of it')
    .option('--expected <TEXT>', 'what it says')
    .option('--actual <TEXT>', 'what the source says')
    .action(async (flags) => (await importReportCommands()).runEvent(terminal, flags));
  addSubcommand(evidence, 'consolidate', 'show the pages that the intake would add to')
    .option('--write', 'write them, under agents/knowledge/concepts')
    .action(async (flags) => (await importReportCommands()).runConsolidate(terminal, flags));
}
