import { decodeText } from '../../text/decode.ts';
import { UnreadableFile } from '../../text/read.ts';
import { MAX_TERRAFORM_SOURCE_BYTES, type TerraformFiles } from '../files.ts';
import { parseJsonSyntax } from '../hcl/json.ts';
import { parseNativeSyntax } from '../hcl/native.ts';
import { HclSourceFile, type ParsedHclFile } from '../hcl/syntax.ts';

/** Reads a configuration file or a variable file in either syntax. Throws `UnreadableFile`. */
export function parseHclFile(
  files: TerraformFiles,
  path: string,
  role: 'source' | 'var_file',
): ParsedHclFile & { source: HclSourceFile } {
  const text = decodeText(files.read(path, role, MAX_TERRAFORM_SOURCE_BYTES));
  if (text.includes('\0')) throw new UnreadableFile(path, 'is not a text file');
  const source = new HclSourceFile(files.getDisplayPath(path), text, path.endsWith('.json') ? 'json' : 'native');
  const parseSyntax = source.syntax === 'json' ? parseJsonSyntax : parseNativeSyntax;
  return { ...parseSyntax(source, role === 'source' ? 'blocks' : 'arguments'), source };
}
