// Rolls tsc's declarations into one file that holds the public API alone, and so needs no other package's types.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const root = fileURLToPath(new URL('..', import.meta.url));
const entry = join(root, 'dist/types/index.d.ts');
const compilerOptions = { module: 'nodenext', target: 'es2022', strict: true, skipLibCheck: true, types: ['node'] };
const quiet = { default: { logLevel: 'none' } };

const config = ExtractorConfig.prepare({
  configObjectFullPath: undefined,
  packageJsonFullPath: join(root, 'package.json'),
  configObject: {
    projectFolder: root,
    mainEntryPointFilePath: entry,
    compiler: { overrideTsconfig: { compilerOptions, files: [entry] } },
    dtsRollup: { enabled: true, untrimmedFilePath: join(root, 'dist/lib/index.d.ts') },
    newlineKind: 'lf',
    messages: { extractorMessageReporting: quiet, tsdocMessageReporting: quiet },
  },
});
const messageCallback = (message) => {
  message.handled = message.category === 'console';
};
if (!Extractor.invoke(config, { messageCallback }).succeeded) process.exitCode = 1;
rmSync(join(root, 'dist/types'), { recursive: true });
