import assert from 'node:assert/strict';
import { aiProfileSchema } from '../../src/model/ai-profile.ts';
import { type ContextSignals, contextSignalsSchema } from '../../src/model/context-signals.ts';
import { semanticMemorySchema } from '../../src/model/memory.ts';
import { signalCorrectionsSchema } from '../../src/model/signal-corrections.ts';
import { COMMON_MESSAGES, renderStoredMessage, TEMPLATES } from '../../src/text/message-templates.ts';
import { describeWorkspace } from '../../src/workspace/index.ts';
import { WORKSPACE_MESSAGES } from '../../src/workspace/messages.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { createTempDirectory } from '../support/directories.ts';

export const NOW = new Date('2026-03-01T12:00:00Z');

const SIGNAL_TEMPLATES = new Map([...WORKSPACE_MESSAGES[TEMPLATES], ...COMMON_MESSAGES[TEMPLATES]]);

/** Renders the stored codes of `signals`, with each parameter that an anonymized report aliases set to `alias`. */
export function renderSignalMessages({ messages, units }: ContextSignals, alias?: string): string[] {
  return [messages?._detected ?? [], ...units.map((unit) => unit.messages?.evidence ?? null)].flat().map((message) =>
    renderStoredMessage(message, SIGNAL_TEMPLATES, (value, kind) => {
      assert.notEqual(kind, 'text', `Text without a code: ${value}`);
      return kind === 'term' ? value : (alias ?? value);
    }),
  );
}

function assertCodedMessages(signals: ContextSignals): void {
  assert.deepEqual(renderSignalMessages(signals), [
    ...signals._detected,
    ...signals.units.map((unit) => unit.evidence),
  ]);
}

/** Analyses a directory, and validates every result against its schema. */
export async function scanTestDirectory(root: string, signals?: unknown) {
  const corrections = signals === undefined ? undefined : signalCorrectionsSchema.parse(signals);
  const analysis = await describeWorkspace({ tree: walkWorkspace(root), corrections, now: NOW });
  semanticMemorySchema.parse(analysis.memory.semantic);
  if (analysis.signals) {
    contextSignalsSchema.parse(analysis.signals);
    assertCodedMessages(analysis.signals);
  }
  if (analysis.profile) aiProfileSchema.parse(analysis.profile);
  const units = analysis.signals?.units ?? [];
  return {
    ...analysis,
    semantic: analysis.memory.semantic,
    stack: analysis.memory.semantic.tech_stack,
    units,
    source: units.find((unit) => unit.id === analysis.signals?.primary_unit)?.model_source,
    /** Each unit as `id class trigger`. */
    outline: units.map((unit) => `${unit.id} ${unit.workload_class} ${unit.trigger}`),
    models: analysis.profile?.models.map((model) => model.model_id) ?? [],
  };
}

export function scanTestFiles(files: Record<string, unknown>, signals?: unknown) {
  return scanTestDirectory(createTempDirectory(files), signals);
}

export const OPENAI_PY = 'from openai import OpenAI\nclient = OpenAI()\n';
export const ANTHROPIC_PY = 'import anthropic\nclient = anthropic.Anthropic()\n';
