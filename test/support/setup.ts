import fc from 'fast-check';

fc.configureGlobal({ seed: 20_260_101 });

for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
