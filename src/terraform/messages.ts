import { defineMessages } from '../text/message-templates.ts';

/** A `command` parameter is `pullCommand` or one of its variants. A `problem` continues the sentence that has it. */
export const TERRAFORM_MESSAGES = defineMessages('terraform', {
  pullCommand: 'state pull | stocktake capture state',
  pullCommandForStack: 'state pull | stocktake capture state --stack {stack}',
  pullCommandForQuotedStack: 'state pull | stocktake capture state --stack "{stack}"',

  // States and plans.
  unreadableFile: 'This file {problem:message}.',
  readProblem: '{problem:text}',
  stateTooLarge: 'is over the limit of {megabytes:term} MB',
  splitState: 'Split the state with terraform state mv.',
  stateIsArchive: 'is a binary plan or another archive',
  convertPlan: 'Convert a plan with: terraform show -json FILE',
  stateEncrypted: 'is encrypted by OpenTofu',
  decryptState: 'Decrypt it in memory with: tofu {command:message}',
  unsupportedFormatVersion: 'has a format_version newer than 1',
  stateIsBackendSettings: 'holds the settings of a backend, not its state',
  unsupportedStateVersion: 'has state version {version:term}, and versions 3 and 4 are read',
  notState: 'is not a Terraform state or plan',
  stateCaptureFailed: 'has no usable state for {root} ({cause:message})',
  pullState: 'Get a fresh copy with: terraform {command:message}',
  malformedEntries: 'This state has {count:count|malformed entry|malformed entries}.',
  staleLocalState: 'The backend is remote, so this state may be out of date, and it is not compared.',
  staleUnassociatedState: 'No root is known to use it, so this state may be out of date, and it is not compared.',
  selectOrPullState: 'Name it with --state if it is current, or run: {tool:term} {command:message}',
  stateCopy: 'This is a copy of {file}, and is left out.',
  stateOutsideWorkspace: 'This state lies outside the workspace and is not read. Give it with --state.',
  stateUnavailable: 'An earlier parse was given this state, and it was not read now.',
  passStateAgain: 'Give it again with --state.',
  secretsInMemory: 'Terraform state and variable files may hold secrets. They are read in memory, and none are copied.',

  // Backends and workspaces.
  remoteState: 'The state of {root:message} is in a remote backend ({type:message}) and was not read.',
  thisRoot: 'this root',
  namedRoot: '{name}',
  builtinBackendType: '{type:term}',
  otherBackendType: '{type}',
  pipeState: 'Capture it with: terraform {command:message}',
  captureOrPipeState:
    'Capture it with: stocktake capture state --consent {provider:term}, or terraform {command:message}',
  otherWorkspaceState: 'The state of the workspace {name} is not compared.',
  sourceDependsOnWorkspace: 'The source depends on the workspace, and only one was read.',
  selectWorkspaces: 'Give --workspace for each one, or list them as stacks in {configFile:term}.',

  // Roots.
  rootDirectoryMissing: 'The directory of {root} does not exist.',
  correctStackRoot: 'Correct its root in {configFile:term}.',
  rootWithoutSource: 'This root has no .tf files.',
  terragruntNotRun: 'Terragrunt is not run, so the inputs and the state of this unit are not known.',
  pullTerragruntState: 'Run in that directory: terragrunt {command:message}',
  stackFileNotEvaluated: 'This stack file is not evaluated, so its inputs and its states are not known.',
  passDeploymentStates: 'Give the state of each deployment with --state.',
  unlistedRoot: 'This root is not among those that were named, and is not compared.',
  passRoot: 'Give it with --terraform.',
  listRootAsStack: 'List it under stacks in {configFile:term}.',
  ignoredRoot: 'Git ignores this root, so it may be obsolete, and it is not compared.',
  sampleRoot: 'This is taken for an example or a test, and is not compared.',
  passRootIfApplied: 'If it is applied, give it with --terraform.',
  linkOutsideWorkspace: 'This link leads to Terraform outside the workspace, which is not read.',
  passLinkedRoots: 'Give its roots with --terraform, or run in a directory that holds them.',
  directoryNotSearched: 'This directory could not be searched for Terraform.',
  makeDirectoryReadable: 'Make it readable, list it in .gitignore, or name the roots with --terraform.',
  onlyModulesFound:
    'Terraform was found only in modules, examples and tests ({directories:list}). Name a root with --terraform DIR.',

  // Modules.
  moduleUnavailable: 'The module {name} {problem:message}.',
  moduleReadFromState: 'Its resources are taken from the state.',
  fixOrPullState: '{fix:message}, or give the state: terraform {command:message}',
  moduleNotDownloaded: 'is not downloaded',
  moduleOutdated: 'was downloaded at another version',
  downloadModule: 'Download it with terraform get',
  moduleCycle: 'calls itself',
  breakCycle: 'Break the cycle',
  moduleDepthLimit: 'is over the limit of {limit:term} levels of modules',
  flattenModules: 'Flatten the modules',
  moduleCallLimit: 'is over the limit of {limit:term} module calls in a root',
  rootOverLimit: 'is not read, because its root is over a limit',
  splitRoot: 'Split the root',
  moduleOutsideWorkspace: 'lies outside the workspace',
  runInParentDirectory: 'Run in a directory that contains it',
  moduleEmpty: 'has no files at its source',
  restoreModuleDirectory: 'Restore its directory',
  moduleManifestUnreadable: '{problem:text}. Run terraform get again.',

  // Source files.
  sourceUnreadable: 'This part of the source could not be read.',
  fixSource: 'Fix it',
  sourceFileUnreadable: '{problem:text}. It is left out.',
  blockSyntaxError: 'Syntax error: {problem:text}. This block is left out.',
  syntaxError: 'Syntax error: {problem:text}. This part is left out.',
  oneLabelExpected: 'A {type:term} block takes one label. It is left out.',
  twoLabelsExpected: 'A {type:term} block takes two labels. It is left out.',
  duplicateBlock: 'This {type:term} block repeats the one at {location}. It is left out.',
  valueUnknown: '{subject} is left unknown: {problem:text}.',

  // Variables.
  varFileUnreadable: '{problem:text}. The variables that it might set are unknown.',
  varFileSyntaxError: 'Syntax error: {problem:text}. What it sets here is unknown.',
  blockInVarFile: 'A variable file holds NAME = VALUE, and this is a block.',
  variableUndeclared: '--var {name}: no root declares this variable.',
  variablesUnset:
    'In {root:message}, no value is given for {names:list|5}, so what depends on that is unknown. Use --var-file or --var.',
  varFileUnused: 'Nothing loads this variable file.',
  unusedVarFileDeclaresResources: 'Nothing loads this variable file, and with it the source declares other resources.',
  passVarFile: 'Give it with --var-file, or list it under a stack in {configFile:term}.',
  undeclaredWithVarFile: 'With {file}, which nothing loads, the source would not declare it.',
  defaultsOverridable:
    'A required variable has no value, so the inputs come from elsewhere and may override the defaults.',
  passValuesOrState: 'Give the values with --var-file or --var, or the state with --state.',

  // Notes on declared resources.
  instanceTainted: 'It is tainted, so the next apply would replace it.',
  instanceMoved: 'The state has it as {address} until the next apply.',
  instanceDeposed: 'It is deposed: its replacement was made, and it has not been destroyed yet.',
  instanceForgotten: 'A removed block takes it out of the state at the next apply, and leaves it running.',
  instanceSourceUnavailable:
    'Its source was not read, so a change that its ignore_changes accepts would show as drift.',
});
