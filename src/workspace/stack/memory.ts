import {
  type EpisodicMemory,
  type ProceduralMemory,
  type Project,
  type SemanticMemory,
  STACK_FIELDS,
  type Technology,
  type TechStack,
} from '../../model/memory.ts';
import { sortUniqueStrings } from '../../model/values.ts';
import type { ProjectDocuments } from './documents.ts';

/** What a scan derives for `.gt/memory/`. The optional files are null without evidence. */
export interface ProjectMemory {
  semantic: SemanticMemory;
  episodic: EpisodicMemory | null;
  procedural: ProceduralMemory | null;
}

export const DEFAULT_TTL_DAYS = 30;

export interface ProjectFacts {
  project: Project;
  techStack: TechStack;
  technologies: Technology[];
  /** The file and line behind each field. */
  sources: Record<string, string>;
  documents: Pick<ProjectDocuments, 'readme' | 'personas' | 'constraints' | 'nonGoals'>;
  manifests: string[];
  configs: string[];
  /** The other files that were read. */
  analysed: string[];
}

export function buildSemanticMemory(facts: ProjectFacts, now: Date): SemanticMemory {
  const { project, techStack, technologies, sources, documents, manifests, configs, analysed } = facts;
  const searched = sortUniqueStrings([...manifests, ...configs]).slice(0, 20);
  const searchedWithReadme = documents.readme ? sortUniqueStrings([...searched, documents.readme.path]) : searched;
  const reason =
    manifests.length > 0
      ? 'No file that was searched names one.'
      : 'The workspace has no manifest, and no other file names one.';
  const unresolved = [
    ...Object.entries(project)
      .filter(([, value]) => value === null)
      .map(([key]) => ({ field: `project.${key}`, searched: searchedWithReadme, reason })),
    ...STACK_FIELDS.filter((key) => techStack[key] === null).map((key) => ({
      field: `tech_stack.${key}`,
      searched,
      reason,
    })),
  ];
  return {
    $schema: 'semantic-memory-v1',
    project,
    tech_stack: techStack,
    personas: documents.personas,
    constraints: documents.constraints,
    non_goals: documents.nonGoals,
    evidence: {
      last_scan: now.toISOString().replace(/\.\d+Z$/, 'Z'),
      files_analyzed: sortUniqueStrings([
        ...manifests,
        ...configs,
        ...technologies.map(({ file }) => file),
        ...analysed,
      ]),
      unresolved,
      sources,
      technologies,
    },
  };
}
