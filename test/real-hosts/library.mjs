// A made-up library with the size and the shape of a real one.

const SUBJECTS =
  'angular ansible billing cassandra django docker elastic figma firebase golang grafana graphql helm jenkins kafka kotlin laravel mongodb nextjs openapi pandas postgres pytorch rails redis rust sentry stripe swift terraform'.split(
    ' ',
  );
const TOPICS =
  'access-control api-design backups caching code-review data-migration debugging deployment error-handling load-testing logging monitoring performance-tuning release-process security-audit setup upgrade-guide'.split(
    ' ',
  );

export const skillFile = (name, description, body, more = '') =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\n\n${body}\n`;
export const HIDDEN = 'disable-model-invocation: true\n';

/** Every third skill is hidden. */
export function makeLibrary(folder, count, { hides = true } = {}) {
  const skills = Array.from({ length: count }, (_, at) => {
    const [subject, topic] = [SUBJECTS[at % SUBJECTS.length], TOPICS[at % TOPICS.length]];
    const words = topic.replace('-', ' ');
    const description = `Guides ${words} for ${subject} projects, with checklists, worked examples and the usual pitfalls. Use when the user asks about ${subject} ${words}, wants an existing setup reviewed, or needs to choose between approaches for a service that is in production.`;
    return { name: `${subject}-${topic}`, description, isHidden: hides && at % 3 === 2 };
  });
  const files = skills.map(({ name, description, isHidden }) => [
    `${folder}/${name}/SKILL.md`,
    skillFile(name, description, 'Work in small steps.', isHidden ? HIDDEN : ''),
  ]);
  return { skills, files: Object.fromEntries(files) };
}
