import { HANDOFF_INSTRUCTIONS } from '../../../../collect/script-text.ts';
import {
  ADVANCED_POSTGRES,
  MISSING_COMMAND_NOTE,
  MISSING_KAFKA_PLUGIN_NOTE,
  SCRIPT_HEADING,
  type ScriptFields,
} from './fields.ts';

/** Written in what Windows PowerShell 5.1 and PowerShell 7 have in common. */
export function generateHerokuPowershellScript({ json, lines }: ScriptFields): string {
  const lists = Object.entries(json).map(([name, fields]) => `  ${name} = '${fields.join(' ')}'`);
  return `${SCRIPT_HEADING}
# Usage: ./capture.ps1 [APP...]
param([Parameter(ValueFromRemainingArguments = $true)][string[]]$Apps = @())

$Fields = @{
${lists.join('\n')}
}
$InfoLines = '${lines}'
$Advanced = '${ADVANCED_POSTGRES}'
$NamePattern = '^[a-z0-9][a-z0-9_-]*$'
$Directory = Join-Path (Get-Location).Path 'live-capture'
$Captures = New-Object System.Collections.ArrayList
# The CLI writes warnings to standard error, which must not stop the script.
$ErrorActionPreference = 'Continue'

function Stop-Capture($Message) { [Console]::Error.WriteLine($Message); exit 1 }

# A leading comma keeps PowerShell from unwrapping a list of one.
function Select-Field($Value, [string[]]$Paths) {
  if ($Value -is [array]) { return , @($Value | ForEach-Object { Select-Field $_ $Paths }) }
  if ($Value -isnot [System.Management.Automation.PSCustomObject]) {
    if ($Paths -contains '') { return $Value } else { return $null }
  }
  $retained = [ordered]@{}
  foreach ($property in $Value.PSObject.Properties) {
    $rest = @(foreach ($path in $Paths) {
      $first, $others = $path -split '\\.', 2
      if ($first -ceq $property.Name) { "$others" }
    })
    if ($rest.Count -gt 0) { $retained[$property.Name] = Select-Field $property.Value $rest }
  }
  return $retained
}

function Read-Json($Text) { return , (ConvertFrom-Json ('{"value":' + $Text + '}') -ErrorAction Stop).value }
function Read-Field($Text, $Name) { return , (Select-Field (Read-Json $Text) ($Fields[$Name] -split ' ')) }
function Test-Asked($App) { return $Apps.Count -eq 0 -or $Apps -contains $App.name }
function Select-Asked($List) { return , @($List | Where-Object { Test-Asked $_ }) }
function Select-Info($Text) { return (($Text -split '\\r?\\n') -cmatch $InfoLines) -join [Environment]::NewLine }
# One field of each item, where that is safe in a command and in a file's name.
function Get-Word($List, $Key) { $List | ForEach-Object { $_.$Key } | Where-Object { $_ -cmatch '^[A-Za-z0-9][A-Za-z0-9_-]*$' } }

# Only with --app does the CLI ask for attachments. It prints those to other apps too, which are left out.
function Select-Attached($Addons, $App) {
  return , @(foreach ($addon in $Addons) {
    $own = @($addon.attachments | Where-Object { $_.app.name -eq $App })
    foreach ($each in $own) { if (-not (Test-Asked $each.addon.app)) { $each.addon.Remove('app') } }
    if ($addon.app.name -ne $App) { $addon = [ordered]@{} }
    $addon.attachments = $own
    $addon
  })
}

function Write-Result($File, $Value) {
  if ($Value -isnot [string]) { $Value = ConvertTo-Json -InputObject $Value -Depth 12 }
  [IO.File]::WriteAllText((Join-Path $Directory $File), $Value + [Environment]::NewLine)
}

# Runs one command through a filter, records how it went, and returns the retained fields.
function Save-Capture($File, $Arguments, [scriptblock]$Filter) {
  [Console]::Error.WriteLine("heroku $Arguments")
  $words = @($Arguments -split ' ')
  $output = @($null | & heroku @words 2>&1)
  $failed = $LASTEXITCODE -ne 0
  $errors = ($output | Where-Object { $_ -is [System.Management.Automation.ErrorRecord] }) -join ' '
  $retained = $null
  $note = $null
  if (-not $failed) {
    try {
      $retained = & $Filter (($output | Where-Object { $_ -is [string] }) -join [Environment]::NewLine)
      Write-Result $File $retained
    } catch { $failed = $true }
  }
  if ($failed) {
    $note = 'the command failed'
    if ($errors -match 'forbidden|not have access') { $note = 'HTTP 403' }
    if ($errors -match 'not_found') { $note = 'HTTP 404' }
    if ($errors -match 'rate_limit') { $note = 'HTTP 429' }
    if ($errors -match 'is not a heroku command') {
      $note = if ($Arguments -like 'kafka:*') { '${MISSING_KAFKA_PLUGIN_NOTE}' } else { '${MISSING_COMMAND_NOTE}' }
    }
    [Console]::Error.WriteLine("  $note")
  }
  $status = if ($failed) { 'failed' } else { 'ok' }
  [void]$Captures.Add([ordered]@{ command = "heroku $Arguments"; file = $File; status = $status; note = $note })
  return , $retained
}

function Save-Database($App, $Addons) {
  $services = [ordered]@{ pg = 'heroku-postgresql'; redis = 'heroku-redis'; kafka = 'heroku-kafka' }
  foreach ($topic in $services.Keys) {
    $plans = $services[$topic] + ':*'
    if (-not ($Addons | Where-Object { $_.plan.name -like $plans -and $_.plan.name -notmatch $Advanced })) { continue }
    $null = Save-Capture "$topic-$App.out" ($topic + ":info --app $App") { param($text) Select-Info $text }
  }
  foreach ($addon in Get-Word @($Addons | Where-Object { $_.plan.name -match $Advanced }) name) {
    $null = Save-Capture "data-pg-$addon.out" "data:pg:info $addon --app $App" { param($text) Select-Info $text }
  }
}

function Save-Account {
  $account = $null | & heroku auth:whoami 2>$null
  if ($LASTEXITCODE -ne 0) { Stop-Capture 'You are not logged in. Run: heroku login' }
  $null = [IO.Directory]::CreateDirectory($Directory)

  $listed = Save-Capture 'apps.json' 'apps --all --json' { param($text) , (Select-Asked (Read-Field $text apps)) }
  $selected = $Apps
  if ($Apps.Count -eq 0) {
    $selected = @(Get-Word $listed name)
    $null = Save-Capture 'addons.json' 'addons --all --json' { param($text) , (Read-Field $text addons) }
  }
  foreach ($app in $selected) {
    $info = Save-Capture "app-$app.json" "apps:info --app $app --json" {
      param($text)
      $all = Read-Field $text app
      $all.addons = @($all.addons | Where-Object { $_.app.name -eq $app })
      $all
    }
    $null = Save-Capture "addons-$app.json" "addons --app $app --json" {
      param($text)
      , (Select-Attached (Read-Field $text attached) $app)
    }
    $null = Save-Capture "ps-$app.json" "ps --app $app --json" { param($text) , (Read-Field $text dynos) }
    $null = Save-Capture "domains-$app.json" "domains --app $app --json" { param($text) , (Read-Field $text domains) }
    $null = Save-Capture "config-keys-$app.json" "config --app $app --json" {
      param($text)
      $variables = Read-Json $text
      if ($variables -isnot [System.Management.Automation.PSCustomObject]) { throw 'not a map' }
      , @($variables.PSObject.Properties | ForEach-Object { $_.Name } | Sort-Object)
    }
    Save-Database $app $info.addons
  }

  $pipelines = Save-Capture 'pipelines.json' 'pipelines --json' { param($text) , (Read-Field $text pipelines) }
  # By id: given a name that two pipelines share, the CLI asks which is meant.
  foreach ($pipeline in Get-Word $pipelines id) {
    $null = Save-Capture "pipeline-$pipeline.json" "pipelines:info $pipeline --json" {
      param($text)
      $all = Read-Field $text pipeline
      $all.apps = Select-Asked $all.apps
      $all
    }
  }

  $spaces = Save-Capture 'spaces.json' 'spaces --json' { param($text) , (Read-Field $text spaces) }
  foreach ($space in Get-Word $spaces name) {
    $info = Save-Capture "space-$space.json" "spaces:info --space $space --json" { param($text) Read-Field $text spaces }
    if ($info.generation -eq 'fir' -or $info.generation.name -eq 'fir') { continue }
    $null = Save-Capture "space-peerings-$space.json" "spaces:peerings --space $space --json" {
      param($text)
      , (Read-Field $text peerings)
    }
  }

  Write-Result 'manifest.json' ([ordered]@{
    captured_at = [DateTime]::UtcNow.ToString('s') + 'Z'
    account = "$account"
    cli_version = [string]@(& heroku --version 2>$null)[0]
    apps_selected = @($selected)
    apps_filtered = $Apps.Count -gt 0
    captures = @($Captures)
  })
}

if (-not (Get-Command heroku -ErrorAction SilentlyContinue)) { Stop-Capture 'The Heroku CLI is not installed.' }
foreach ($name in $Apps) { if ($name -cnotmatch $NamePattern) { Stop-Capture "Not the name of an app: $name" } }
if (Test-Path -LiteralPath $Directory) { Stop-Capture 'live-capture exists already. Move it away first.' }

# These would narrow the lists unseen, or make the CLI log its responses. All are put back at the end.
$Unset = 'HEROKU_APP', 'HEROKU_TEAM', 'HEROKU_ORGANIZATION', 'HEROKU_DEBUG', 'HEROKU_DEBUG_HEADERS', 'DEBUG', 'NODE_DEBUG', 'FORCE_COLOR'
$TurnedOn = 'NO_COLOR', 'HEROKU_DISABLE_AUTOUPDATE'
$Hidden = @{}
foreach ($name in $Unset + $TurnedOn) {
  if (Test-Path "Env:$name") { $Hidden[$name] = (Get-Item "Env:$name").Value; Remove-Item "Env:$name" }
}
foreach ($name in $TurnedOn) { Set-Item "Env:$name" '1' }
try { Save-Account } finally {
  foreach ($name in $TurnedOn) { Remove-Item "Env:$name" }
  foreach ($name in $Hidden.Keys) { Set-Item "Env:$name" $Hidden[$name] }
}
[Console]::Error.WriteLine('Written to live-capture. ${HANDOFF_INSTRUCTIONS}')
`;
}
