import { loadAllowlist } from '../../../allowlist/calls.ts';
import { BASH_GUARD, HANDOFF_INSTRUCTIONS } from '../../../collect/script-text.ts';
import { MASK } from '../../../secrets/patterns.ts';
import { ALL_REGIONS, SEARCH_FILE } from '../allowlist/cli-files.ts';
import { buildScriptCommands, type ScriptCommand } from './script-commands.ts';

const HEADER = `# Captures one Google Cloud project for stocktake, with gcloud and bq alone.
# Every command only reads, and --format keeps the listed fields alone: no variable's value, no metadata, no key.
# It never enables an API. The result is DIRECTORY/live-capture. Give each project a DIRECTORY of its own.`;

/** What the scripts say to whoever runs them. `$out` is a variable of both, and none holds a quote. */
const MESSAGES = {
  noGcloud: 'gcloud is not installed.',
  captureExists: '$out holds a capture already. Give another directory, after the name of the project.',
  nothingRead: 'Nothing could be read, and nothing was kept. Check the name of the project, and run: gcloud auth login',
  noRegions: 'the regions could not be listed',
};

/** These outrank the client's own configuration of gcloud. */
const SETTINGS = {
  // gcloud would offer to enable an API that is off.
  CLOUDSDK_CORE_DISABLE_PROMPTS: 'true',
  CLOUDSDK_CORE_SHOULD_PROMPT_TO_ENABLE_API: 'false',
  // It would copy what it prints into a log file, and could print complete responses.
  CLOUDSDK_CORE_DISABLE_FILE_LOGGING: 'true',
  CLOUDSDK_CORE_LOG_HTTP: 'false',
  // A warning is the only sign that a list is incomplete.
  CLOUDSDK_CORE_VERBOSITY: 'warning',
  CLOUDSDK_CORE_USER_OUTPUT_ENABLED: 'true',
  // On another platform, `run services list` gives the services of a Kubernetes cluster.
  CLOUDSDK_RUN_PLATFORM: 'managed',
  // It replaces the letters that its encoding lacks.
  CLOUDSDK_ENCODING: 'UTF-8',
  PYTHONIOENCODING: 'UTF-8',
};

/**
 * What gcloud says on standard error. It exits with 0 when only a part of a list could be read. Compute Engine's lists
 * over all zones or regions do so even when nothing could: they say `refused`, and print an empty list.
 */
const STDERR_PATTERNS = {
  disabled: 'SERVICE_DISABLED|has not been used|not enabled',
  denied: 'PERMISSION_DENIED|permission|403',
  refused: 'Some requests did not succeed',
  partial: 'unreachable|did not respond|did not succeed|incomplete|could not be reached',
};

/** No format can drop these. gcloud prints sorted keys, one to a line and indented by two, so lines can be matched. */
const MASKING_COMMENT = `Masks secret Cloud SQL flags and labels named for a credential, and drops a notification channel's labels.`;
/**
 * A label whose key names a credential, up to its value. The parser masks every such label too, so both sides agree.
 * Values of under six characters stay, since `true` and `false` must.
 */
const CREDENTIAL_LABEL =
  '("([^"]*(passw(or)?d|secret|credential|api[-_]?key)[^"]*|([^"]*[-_])?(token|(db|admin|root|user|sql|smtp|app)?(pwd?|pass))([-_][^"]*)?)": ?)"[^"]{6,}"';

const PROJECT_ID_COMMENT = 'Most commands refuse the number of a project, and need its id.';

const PROJECT_PATTERN = '^[a-z0-9][a-z0-9.:-]*$';

/** The vendor CLI commands that make an equivalent capture, field-filtered, with their manifest. */
export function generateGcpScript(shell: 'bash' | 'powershell'): string {
  const { projectCommands, regionalCommands } = buildScriptCommands(loadAllowlist('gcp'));
  return shell === 'bash'
    ? generateBashScript(projectCommands, regionalCommands)
    : generatePowershellScript(projectCommands, regionalCommands);
}

/** Double quotes suit both shells: no word holds a `$`, a backquote or a double quote of its own. */
function formatInvocation(
  { file, args, format }: ScriptCommand,
  functionName: string,
  formatVariable: (name: string) => string,
): string {
  const quoteArgument = (argument: string): string =>
    /^[a-z][a-z-]*$/.test(argument)
      ? argument
      : `"${argument.replace(/\{(\w+)\}/g, (_, name: string) => formatVariable(name))}"`;
  return [functionName, ...[file, ...args, ...(format ? [`--format=${format}`] : [])].map(quoteArgument)].join(' ');
}

/** The names under which the regional lists are recorded as not made, so that their lack is a gap. */
function getAllRegionsFileNames(regionalCommands: ScriptCommand[]): string[] {
  return regionalCommands.map(({ file }) => file.replace('{region}', ALL_REGIONS));
}

function generateBashScript(projectCommands: ScriptCommand[], regionalCommands: ScriptCommand[]): string {
  const formatCommand = (command: ScriptCommand): string => formatInvocation(command, 'capture', (name) => `$${name}`);
  const loops = regionalCommands.map(
    (command) => `for region in $regions; do
  ${formatCommand(command)}
  [ "$note" = 'the API is not enabled' ] && break
done`,
  );
  return `#!/usr/bin/env bash
${HEADER}
# Usage: bash capture.sh [PROJECT [DIRECTORY]]
${BASH_GUARD}
set -u
umask 077
${Object.entries(SETTINGS)
  .map(([name, value]) => `export ${name}=${value}`)
  .join('\n')}

command -v gcloud >/dev/null || { echo '${MESSAGES.noGcloud}' >&2; exit 1; }
project="\${1:-$(gcloud config get-value project 2>/dev/null)}"
# ${PROJECT_ID_COMMENT}
[[ "$project" =~ ^[0-9]+$ ]] && project=$(gcloud projects describe "$project" '--format=value(projectId)' | tr -d '\\r')
pattern='${PROJECT_PATTERN}'
[[ "$project" =~ $pattern ]] || { echo 'Usage: bash capture.sh PROJECT [DIRECTORY]' >&2; exit 2; }
export CLOUDSDK_CORE_PROJECT="$project"
out="\${2:-.}/live-capture"
[ -e "$out/manifest.json" ] && { echo "${MESSAGES.captureExists}" >&2; exit 2; }
mkdir -p "$out" || exit 1
entries=''
method=per_service
answered=''

# record NAME STATUS COMMAND: adds an entry to the manifest, with the current note.
record() {
  echo "$1: $2\${note:+ ($note)}" >&2
  entries="$entries\${entries:+,}
    {\\"command\\": \\"$3\\", \\"file\\": \\"$1.json\\", \\"status\\": \\"$2\\", \\"note\\": \\"$note\\"}"
}

# ${MASKING_COMMENT}
masked() {
  LC_ALL=C sed -E -e '/"name": "(anon\\.salt|init_connect)"/{n;s/"value": ".*"/"value": "${MASK}"/;}' \\
    -e '/[lL]abels": [{][^}]?$/,/^ *[}]/s/${CREDENTIAL_LABEL}/\\1"${MASK}"/' \\
    -e '/"labels": ?[{]"/s/${CREDENTIAL_LABEL}/\\1"${MASK}"/g' \\
    -e '/^    "assetType": ".*NotificationChannel"/,/^    "name"/{/^      /d;}'
}

capture() {
  local name="$1" status=ok errors
  shift
  note=''
  errors=$(set -o pipefail; { "$@" </dev/null | masked >"$out/$name.json"; } 2>&1) || status=failed
  [[ "$errors" == *'${STDERR_PATTERNS.refused}'* && "$(tr -d '\\r' <"$out/$name.json")" == '[]' ]] && status=failed
  if [ "$status" = failed ]; then
    # bq prints its errors on standard output.
    errors="$errors $(cat "$out/$name.json")"
    rm -f "$out/$name.json"
    note='the command failed'
    grep -qiE '${STDERR_PATTERNS.denied}' <<<"$errors" && note='permission denied'
    grep -qiE '${STDERR_PATTERNS.disabled}' <<<"$errors" && note='the API is not enabled'
  elif grep -qiE '${STDERR_PATTERNS.partial}' <<<"$errors"; then
    status=partial
    note='gcloud warned that the list is incomplete'
  fi
  [ "$name $status" = '${SEARCH_FILE} ok' ] && method=asset_search
  [ "$status" = failed ] || answered=yes
  record "$name" "$status" "$*"
}

${projectCommands.map(formatCommand).join('\n')}

[ -n "$answered" ] || { rmdir "$out"; echo '${MESSAGES.nothingRead}' >&2; exit 1; }

regions=$(gcloud compute regions list '--format=value(name)' 2>/dev/null | tr -cd 'a-z0-9\\n-')
if [ -z "$regions" ]; then
  note='${MESSAGES.noRegions}'
  for name in ${getAllRegionsFileNames(regionalCommands).join(' ')}; do record "$name" skipped 'gcloud compute regions list'; done
fi
${loops.join('\n')}

cat >"$out/manifest.json" <<MANIFEST
{
  "captured_at": "$(date -u +%Y-%m-%dT%H:%M:%SZ)",
  "gcloud_version": "$(gcloud version 2>/dev/null | head -n 1 | tr -cd '0-9.')",
  "account": "$(gcloud config get-value account 2>/dev/null | tr -cd 'A-Za-z0-9@._+-')",
  "project": "$project",
  "method": "$method",
  "cai_enable_offered": false,
  "cai_enable_accepted": false,
  "captures": [$entries
  ]
}
MANIFEST
echo "Written to $out. ${HANDOFF_INSTRUCTIONS}" >&2
`;
}

function generatePowershellScript(projectCommands: ScriptCommand[], regionalCommands: ScriptCommand[]): string {
  const formatCommand = (command: ScriptCommand): string =>
    formatInvocation(command, 'Save-Capture', (name) => `$${name === 'project' ? 'Project' : name}`);
  const loops = regionalCommands.map(
    (command) => `foreach ($region in $regions) {
  ${formatCommand(command)}
  if ($entries[$entries.Count - 1].note -eq 'the API is not enabled') { break }
}`,
  );
  return `${HEADER}
# Usage: ./capture.ps1 [PROJECT [DIRECTORY]]
param([string]$Project, [string]$Directory = '.')
$ErrorActionPreference = 'Continue'
if (-not (Get-Command gcloud -ErrorAction SilentlyContinue)) { Write-Host '${MESSAGES.noGcloud}'; exit 1 }
$entries = New-Object System.Collections.ArrayList

function Add-Entry($Name, $Status, $Note, $Command) {
  Write-Host "\${Name}: $Status$(if ($Note) { " ($Note)" })"
  [void]$entries.Add([ordered]@{ command = $Command; file = "$Name.json"; status = $Status; note = $Note })
}

# ${MASKING_COMMENT}
function Hide-Secret($Text) {
  $Text = $Text -creplace '("name": "(?:anon\\.salt|init_connect)",\\s*"value": )".*"', '$1"${MASK}"'
  $Text = [regex]::Replace($Text, '[lL]abels": ?\\{[^{}]*\\}', { $args[0].Value -creplace '${CREDENTIAL_LABEL}', '$1"${MASK}"' })
  $Text -creplace '(\\n    "assetType": ".*NotificationChannel",(\\n    (?!"name").*)*?\\n    "labels": \\{)(\\n      .*)+', '$1'
}

function Save-Capture {
  $name, $program, $words = $args
  # A program that is not installed sets no exit code.
  $global:LASTEXITCODE = 1
  $lines = @(try { & $program @words 2>&1 } catch { $_ })
  $failed = $LASTEXITCODE -ne 0
  $errors = ($lines | Where-Object { $failed -or $_ -isnot [string] }) -join ' '
  $text = ($lines | Where-Object { $_ -is [string] }) -join "\`n"
  if ($errors -match '${STDERR_PATTERNS.refused}' -and $text -eq '[]') { $failed = $true }
  $status, $note = 'ok', ''
  if ($failed) {
    $status, $note = 'failed', 'the command failed'
    if ($errors -match '${STDERR_PATTERNS.denied}') { $note = 'permission denied' }
    if ($errors -match '${STDERR_PATTERNS.disabled}') { $note = 'the API is not enabled' }
  } else {
    [IO.File]::WriteAllText((Join-Path $out "$name.json"), (Hide-Secret $text))
    if ($errors -match '${STDERR_PATTERNS.partial}') { $status, $note = 'partial', 'gcloud warned that the list is incomplete' }
  }
  Add-Entry $name $status $note "$program $words"
}

# A script shares its caller's environment, so these are put back at the end.
$settings = @{ ${Object.entries(SETTINGS)
    .map(([name, value]) => `${name} = '${value}'`)
    .join('; ')} }
$before = @{ CLOUDSDK_CORE_PROJECT = $env:CLOUDSDK_CORE_PROJECT }
foreach ($key in $settings.Keys) { $before[$key] = [Environment]::GetEnvironmentVariable($key); Set-Item "env:$key" $settings[$key] }
$encoding = [Console]::OutputEncoding
try {
# PowerShell reads a program's output in the console's encoding. A host without a console refuses the change.
try { [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false } catch {}
if (-not $Project) { $Project = gcloud config get-value project 2>$null }
# ${PROJECT_ID_COMMENT}
if ($Project -match '^[0-9]+$') { $Project = gcloud projects describe $Project '--format=value(projectId)' }
if ($Project -cnotmatch '${PROJECT_PATTERN}') { Write-Host 'Usage: ./capture.ps1 PROJECT [DIRECTORY]'; exit 2 }
$env:CLOUDSDK_CORE_PROJECT = $Project
$out = Join-Path $Directory 'live-capture'
if (Test-Path -LiteralPath (Join-Path $out 'manifest.json')) { Write-Host "${MESSAGES.captureExists}"; exit 2 }
$out = (New-Item -ItemType Directory -Force -Path $out -ErrorAction Stop).FullName

${projectCommands.map(formatCommand).join('\n')}

if (-not ($entries | Where-Object { $_.status -ne 'failed' })) {
  if (-not (Get-ChildItem -Force -LiteralPath $out)) { Remove-Item -LiteralPath $out }
  Write-Host '${MESSAGES.nothingRead}'
  exit 1
}

$regions = @(gcloud compute regions list '--format=value(name)' 2>$null) -cmatch '^[a-z0-9-]+$'
if (-not $regions) {
  foreach ($name in '${getAllRegionsFileNames(regionalCommands).join("', '")}') { Add-Entry $name skipped '${MESSAGES.noRegions}' 'gcloud compute regions list' }
}
${loops.join('\n')}

$searched = $entries | Where-Object { $_.file -eq '${SEARCH_FILE}.json' -and $_.status -eq 'ok' }
$manifest = [ordered]@{
  captured_at = [DateTime]::UtcNow.ToString('s') + 'Z'
  gcloud_version = "$(@(gcloud version 2>$null)[0])" -replace '[^0-9.]'
  account = "$(gcloud config get-value account 2>$null)"
  project = $Project
  method = $(if ($searched) { 'asset_search' } else { 'per_service' })
  cai_enable_offered = $false
  cai_enable_accepted = $false
  captures = $entries
}
[IO.File]::WriteAllText((Join-Path $out 'manifest.json'), (ConvertTo-Json $manifest -Depth 4))
Write-Host "Written to $out. ${HANDOFF_INSTRUCTIONS}"
} finally {
  foreach ($key in $before.Keys) { Set-Item "env:$key" $before[$key] }
  try { [Console]::OutputEncoding = $encoding } catch {}
}
`;
}
